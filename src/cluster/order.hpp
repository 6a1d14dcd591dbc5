#pragma once

#include "cluster/pins.hpp"
#include "forge/repository.hpp"

// An order tells a job what to do. It is a file, so that no text of the user's passes through a shell.

namespace blocksmith::cluster {

struct InstallOrder {
    static constexpr std::string_view tag = "install";
    std::string module;
    std::string recipe;
    Digests files;
    Digests applied_rules;
    Strings needs;               ///< modules
    bool follows_build = false;  ///< an earlier job has built it
    bool is_stage = false;       ///< a later job will install it
    BLOCKSMITH_FIELDS(required(module), required(recipe), files, applied_rules, needs, sparse(follows_build),
                      sparse(is_stage))
};

struct TestOptions {
    bool compare_base = false;
    std::optional<std::string> scratch;
    bool keep_scratch = false;
};

/// `test-pr`
struct TestOrder {
    static constexpr std::string_view tag = "test-pr";
    std::string number;
    Strings recipes;
    TestOptions options;
    std::vector<forge::Revision> revisions;  ///< the one under test, and then those that give easyblocks
};
Value to_value(const TestOrder& order);
void from_value(const Value& value, TestOrder& order);

using OrderKind = std::variant<InstallOrder, TestOrder>;
Value to_value(const OrderKind& kind);
void from_value(const Value& value, OrderKind& kind);

struct PackedSettings {
    std::string home;
    Dict values;
    Dict others;
    BLOCKSMITH_FIELDS(home, values, rest(others))
};

struct Order {
    OrderKind kind;
    std::string node_type;
    std::vector<report::Change> changes;
    std::string planned_processor;  ///< if the node type has a profile
    std::optional<Digests> rules;
    Digests site_files;
    PackedSettings settings;
    bool has_secrets = false;
    std::string comment;  ///< the job's tag
    BLOCKSMITH_FIELDS(flat(kind), node_type, changes, sparse(planned_processor), rules, site_files, required(settings),
                      has_secrets, comment)
};

/// The settings of the submitting command, as a job on one node is to have them.
Settings settings_in_job(Settings settings);
/// Puts the settings into the order, but those with a secret into the job's environment.
void pack_settings(const Settings& settings, Order& order, Environment& environment);
/// The reverse; the secrets leave the environment.
Settings unpack_settings(const Order& order, Environment& environment);

// A job has no token and perhaps no network, so it gets the files of a pull request from the submitting command.

/// The revision with its trees in the state folder. Where they come from is one node's, and soon gone.
forge::Revision kept_for_jobs(forge::Revision revision, const std::string& state_folder);
/// Removes the trees that no submission has used for a day, and that no job needs that is yet to end.
void clear_trees(const std::string& state_folder);

}  // namespace blocksmith::cluster
