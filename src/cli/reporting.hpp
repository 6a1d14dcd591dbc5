#pragma once

#include "cli/command.hpp"
#include "plan/plan.hpp"
#include "report/report.hpp"

namespace blocksmith::cli {

/// Refuses before any build what would keep the report from being delivered.
void prepare_report(const Invocation& invocation);
/// Adds the names and versions of the software, which rules need.
void name_builds(std::vector<report::Build>& builds, const plan::Plan& plan);
/// Adds what is known of the run, and blanks secrets.
void complete_report(report::Report& report, const Invocation& invocation);
/// Writes the files of --report.
void deliver_report(const report::Report& report, const Invocation& invocation);

}  // namespace blocksmith::cli
