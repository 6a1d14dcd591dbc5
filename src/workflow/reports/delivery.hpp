#pragma once

#include "forge/comments.hpp"
#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

/// Refuses before any build what would keep the report from being delivered.
void prepare_report(const Invocation& invocation);
/// Adds what is known of the run, and blanks secrets.
void complete_report(report::Report& report, const Invocation& invocation);
/// Writes the files of --report, and uploads with --upload-test-report. If that fails the report is kept, and the
/// error says how to try again.
void deliver_report(const report::Report& report, const Invocation& invocation);

/// Throws an input error unless there is a token, or this is a preview.
void require_token(const Invocation& invocation);

/// It has one of the two.
struct UploadResult {
    std::optional<forge::Upload> upload;
    std::optional<forge::Preview> requests;
    BLOCKSMITH_FIELDS(flat(upload), sparse(requests))
};
/// Uploads or previews the report that `file` holds.
UploadResult upload(const report::Report& report, const std::string& file, const Invocation& invocation);
// For people.
std::string upload_text(const UploadResult& result);
std::string preview_text(const forge::Preview& requests);

}  // namespace blocksmith::workflow
