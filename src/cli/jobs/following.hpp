#pragma once

#include "cli/command.hpp"
#include "cluster/dispatcher.hpp"

namespace blocksmith::cli {

/// "2 running, 5 pending"
std::string counts_text(const cluster::Standings& standings);
/// The shape of `jobs status --json`.
Value to_value(const cluster::Submission& submission, const cluster::Standings& standings);
/// A table, or JSON.
void print_status(const cluster::Submission& submission, const Invocation& invocation);

/// Refuses at once what would keep the reports of `node_types` types from being delivered.
void prepare_gathering(const Invocation& invocation, std::size_t node_types);
/// Waits until no job is queued, then prints the result and delivers the reports. A `dispatcher` submits the rest
/// meanwhile, as there is room.
ExitStatus follow(cluster::Submission& submission, const Invocation& invocation, cluster::Dispatcher* dispatcher);

}  // namespace blocksmith::cli
