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
/// Writes the files of --report, and uploads with --upload-test-report. If that fails the report is kept, and the
/// error says how to try again.
void deliver_report(const report::Report& report, const Invocation& invocation);

/// Knows the tokens too.
Redactor redactor_of(const Invocation& invocation);
/// Throws an input error unless there is a token, or this is a preview.
void require_token(const Invocation& invocation);
/// Uploads or previews the report that `file` holds. Returns {"outcome", "url", "attachment"} or {"requests"}.
Value upload(const report::Report& report, const std::string& file, const Invocation& invocation);
/// Such a result for people.
std::string upload_text(const Value& result);

}  // namespace blocksmith::cli
