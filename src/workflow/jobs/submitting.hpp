#pragma once

#include "cluster/dispatcher.hpp"
#include "cluster/node_types.hpp"
#include "workflow/recipes/revisions.hpp"

namespace blocksmith::workflow {

/// What a command with --job has to do on one node type.
struct TypeWork {
    struct Item {
        cluster::Work work;         ///< its needs are indices among these items
        bool is_installed = false;  ///< others only wait for it if a job is about to replace it
        std::string shared_entry;   ///< its key, if its job will push what serves the other node types too
    };
    std::vector<Item> items;
    cluster::PlannedNodeType planned;
};

/// Throws, or only says it if `id` is waived.
void refuse(const Invocation& invocation, const std::string& id, const std::string& message,
            const std::string& suggestion);

/// The invocation as it is planned for that type.
Invocation on_type(const cluster::NodeType& type, Invocation invocation);
/// The work of a job that runs an invocation for that type. The caller names it, and gives its order a kind.
/// The job decides for the node that it finds, unless it `keeps_profile`.
cluster::Work work_for(const cluster::NodeType& type, const Invocation& invocation, bool keeps_profile = false);

/// Plans for every node type, and only then submits. It waits if the settings need the results.
ExitStatus submit_jobs(const Invocation& invocation, const std::function<TypeWork(const cluster::NodeType&)>& plan_for);

/// `install --job`
ExitStatus submit_install(const Invocation& invocation);
/// `test-pr --job`: one job for each node type, since a scratch prefix may be on a node's own disk.
ExitStatus submit_test(const Invocation& given, const Revisions& revisions, cluster::TestOptions options);
/// `jobs run`: what a job does.
ExitStatus run_order(const std::string& file, const Invocation& invocation);

}  // namespace blocksmith::workflow
