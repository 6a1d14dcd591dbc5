#pragma once

#include "resolve/resolver.hpp"

namespace blocksmith::plan {

enum class State { missing, installed, changed };
BLOCKSMITH_ENUM(State, missing, installed, changed)

/// What the build caches would do for a module that is to be built.
struct CacheVerdict {
    std::optional<std::string> key, restored_from;
    Strings why_not;  ///< for a near miss, what differs
    BLOCKSMITH_FIELDS(key, restored_from, why_not)
};

struct Node {
    std::string module;
    /// Null for an installed module whose recipe was not found, or not needed. Never for one that is to be built.
    std::shared_ptr<const resolve::Package> package;
    std::vector<std::size_t> needs;      ///< earlier nodes, each once: toolchain, build dependencies, dependencies
    std::vector<std::size_t> run_needs;  ///< those of them that its module loads
    bool requested = false;
    bool external = false;
    State state = State::missing;
    Strings changes;                    ///< why it is `changed`
    bool build = false;                 ///< it is missing, or requested with `rebuild`
    std::size_t request = 0;            ///< of several, the one that names it, or else the first that needed it
    std::optional<CacheVerdict> cache;  ///< only `plan` asks for it
    Strings reasons;                    ///< why and how it is rebuilt, if it is only a dependent of what was named
};

struct Plan {
    std::vector<Node> nodes;  ///< in build order
    Findings findings;        ///< warnings and notes about the graph; those of a recipe stay with its package
};

struct Options {
    enum class Purpose {
        list,     ///< follow the dependencies of installed modules too, as far as they have recipes
        install,  ///< an installed module is enough, unless it is to be rebuilt
        check,    ///< as `list`, but what is missing is no obstacle, and a conflict is a finding
    };

    Purpose purpose = Purpose::list;
    bool robot = false;  ///< for `install`: without it, a missing dependency that was not requested is an error
    bool rebuild = false;
    Strings waive;  ///< ids of findings, such as "version-conflict"
    /// What differs between an installed package and its record. The `edit` callback is in resolve::Options.
    std::function<Strings(const resolve::Package&)> changes;
    std::size_t most_modules = 200'000;
};

/// All but `changes`.
Options options_from(const Settings& settings, Options::Purpose purpose);

/// `operands` are paths or names on the robot path. Throws an input error for an unreadable recipe, missing
/// dependencies (all at once), a cycle, or two versions of one package that would be loaded together.
Plan make_plan(const resolve::Resolver& resolver, const Strings& operands, const Options& options);

/// Recipes with a resolver and options of their own, such as an entry of a stack file.
struct Request {
    const resolve::Resolver* resolver;
    Strings operands;
    Options options;
};

/// Leaves only what the requested recipes need. The plan must have been made with `rebuild`, so that it has all that.
void keep_only_dependencies(Plan& plan);

/// One graph for all of them; there is at least one. They must agree in their purpose and module paths.
Plan make_plan(const std::vector<Request>& requests);

}  // namespace blocksmith::plan
