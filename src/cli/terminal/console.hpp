#pragma once

#include "workflow/console.hpp"

namespace blocksmith::cli {

/// Prints results for people or `as_json`.
std::shared_ptr<workflow::Console> terminal_console(bool as_json, const Environment& environment);
/// Shows an install on standard error: a live line for each running package on a terminal, a plain line for each step
/// elsewhere, which is repeated while the step lasts.
std::unique_ptr<schedule::Observer> show_progress(std::size_t total, const Environment& environment);
/// The shape of `jobs status --json`.
Value describe_jobs(const cluster::Submission& submission, const cluster::TaskStatuses& statuses);

}  // namespace blocksmith::cli
