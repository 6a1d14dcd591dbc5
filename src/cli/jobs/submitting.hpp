#pragma once

#include "cli/call/changes.hpp"
#include "cluster/dispatcher.hpp"
#include "cluster/node_types.hpp"

namespace blocksmith::cli {

/// What a command with --job has to do on one node type.
struct TypeWork {
    struct Item {
        cluster::Work work;         ///< its needs are indices among these items
        bool is_installed = false;  ///< others only wait for it if a job is about to replace it
    };
    std::vector<Item> items;
    Value host;         ///< what it was planned as
    Strings installed;  ///< the named modules that need no job
};

/// Throws, or only says it if `id` is waived.
void refuse(const Settings& settings, const std::string& id, const std::string& message, const std::string& suggestion);

/// The call as it is planned for that type.
Invocation on_type(const cluster::NodeType& type, Invocation invocation);
/// The work of a job that runs `call`, a call for that type. The caller names it, and completes its order.
cluster::Work work_for(const cluster::NodeType& type, const Invocation& call, const char* kind);

/// Plans for every node type, and only then submits. It waits if the settings need the results.
ExitStatus submit_jobs(const Invocation& invocation, const std::function<TypeWork(const cluster::NodeType&)>& plan_for);

/// `install --job`
ExitStatus submit_install(const Invocation& invocation);
/// `test-pr --job`: one job for each node type, since a scratch prefix may be on a node's own disk.
ExitStatus submit_test(const Invocation& given, const Changes& changes);
/// `jobs run`: what a job does.
ExitStatus run_order(const std::string& file, const Invocation& invocation);

}  // namespace blocksmith::cli
