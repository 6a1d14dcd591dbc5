#pragma once

#include "cluster/dispatcher.hpp"
#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

/// Oldest first, as Slurm sees them now.
std::vector<cluster::Submission> all_submissions(const Invocation& invocation);
/// Forgets those that have ended, and returns their ids. One stays while one with queued jobs shares a job with it.
Strings clear_submissions(const Invocation& invocation);

/// Refuses at once what would keep the reports of `node_types` types from being delivered.
void prepare_gathering(const Invocation& invocation, std::size_t node_types);
/// Waits until no job is queued, then shows the result and delivers the reports. A `dispatcher` submits the rest
/// meanwhile, as there is room.
ExitStatus follow(cluster::Submission& submission, const Invocation& invocation, cluster::Dispatcher* dispatcher);

}  // namespace blocksmith::workflow
