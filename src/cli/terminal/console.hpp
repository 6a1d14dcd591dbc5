#pragma once

#include "workflow/console.hpp"

namespace blocksmith::cli {

/// Prints results for people or `as_json`.
std::shared_ptr<workflow::Console> terminal_console(bool as_json, const Environment& environment);
/// The shape of `jobs status --json`.
Value describe_jobs(const cluster::Submission& submission, const cluster::TaskStatuses& statuses);

}  // namespace blocksmith::cli
