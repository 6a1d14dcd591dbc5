#pragma once

#include "forge/forge.hpp"
#include "report/report.hpp"
#include "system/finding.hpp"

// Test reports as comments on a pull request. A hidden first line names the host and where the JSON is.

namespace blocksmith::forge {

enum class UploadOutcome { created, updated, unchanged };
BLOCKSMITH_ENUM(UploadOutcome, created, updated, unchanged)

struct Upload {
    UploadOutcome outcome = UploadOutcome::created;
    std::string url;
    std::string attachment;  ///< its URL; empty if the token cannot create one, so that the comment holds the data
    BLOCKSMITH_FIELDS(outcome, url, attachment)
};

/// Each account has one comment and one attachment for each host, so repeating an upload, after whatever failure,
/// adds nothing. A later report is never replaced. The report must be redacted already.
Upload upload_report(Forge& forge, std::int64_t number, report::Report report);

struct Download {
    std::vector<report::Report> reports;  ///< oldest first, each with its comment's author
    Findings unreadable;                  ///< an error for each of the others
};
Download download_reports(Forge& forge, std::int64_t number);

}  // namespace blocksmith::forge
