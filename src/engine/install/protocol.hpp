#pragma once

#include "engine/caching/outlook.hpp"
#include "engine/install/fetch_only.hpp"
#include "report/build_result.hpp"
#include "system/secrets.hpp"

// A worker reads one request a line from its parent, and answers each with events and then the request's Reply.

namespace blocksmith::engine {

struct LoadedPlugins {
    struct Hook {
        std::string name;
        std::string plugin;
        BLOCKSMITH_FIELDS(name, plugin)
    };

    List easyblocks;  ///< each plugins::Block, encoded
    std::vector<Hook> hooks;
    BLOCKSMITH_FIELDS(easyblocks, hooks)

    plugins::Catalog catalog() const { return plugins::Catalog::from_value(easyblocks); }
};

namespace request {

/// Of its job, only the settings count.
struct Plugins {
    static constexpr std::string_view tag = "plugins";
    using Reply = LoadedPlugins;
};

/// Loads what any later request needs. Of its job, only the settings count.
struct Prepare {
    static constexpr std::string_view tag = "prepare";
    using Reply = bool;
};

/// For a check, the explanation has only its `easyblocks`, and the `lacking` ones that nothing makes up for.
/// For print_json it has no `steps`: they come ahead as a line of their own, which nobody needs to parse.
enum class Purpose { explain, check, check_for_install, print_json };
BLOCKSMITH_ENUM(Purpose, explain, check, check_for_install, print_json)

struct Plan {
    static constexpr std::string_view tag = "plan";
    using Reply = PackagePlan;
    Purpose purpose = Purpose::explain;
    BLOCKSMITH_FIELDS(purpose)
};

struct Install {
    static constexpr std::string_view tag = "install";
    using Reply = report::BuildResult;
    std::string run_folder;  ///< see RunLink; with one, each Claim has to be granted
    BLOCKSMITH_FIELDS(run_folder)
};

struct Fetch {
    static constexpr std::string_view tag = "fetch";
    using Reply = Fetched;
    bool only_missing = false;
    BLOCKSMITH_FIELDS(only_missing)
};

struct FetchSteps {
    static constexpr std::string_view tag = "fetch_steps";
    using Reply = std::vector<PlannedStep>;
};

struct Cache {
    static constexpr std::string_view tag = "cache";
    using Reply = CacheOutlook;
    CacheOutlooks planned;  ///< what is to be installed before it
    std::string run_folder;
    BLOCKSMITH_FIELDS(planned, run_folder)
};

}  // namespace request

using Request = std::variant<request::Plugins, request::Prepare, request::Plan, request::Install, request::Fetch,
                             request::FetchSteps, request::Cache>;

std::string request_line(const Request& request, const Job& job);
std::pair<Request, Job> read_request(std::string_view line);

/// What a worker sends: an event, or to end a request its encoded Reply or its error.
using WorkerMessage = std::variant<Event, Value, Error>;

std::string message_line(WorkerMessage message, const Redactor& redactor);
WorkerMessage read_message(std::string_view line);

/// For Purpose::print_json. It is a list, whereas every message is a table.
std::string steps_line(std::vector<PlannedStep> steps, const Redactor& redactor);

/// The main function of a worker process. It returns when the parent closes the connection.
void serve(const Installation& installation, const Environment& environment);

}  // namespace blocksmith::engine
