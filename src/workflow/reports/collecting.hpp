#pragma once

#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

/// A folder gives its *.json.
Strings report_files(const Strings& places);
/// Tells each file that is no report, and then throws.
std::vector<report::Report> read_reports(const Strings& files, const Invocation& invocation);

struct Collected {
    std::vector<report::Report> reports;
    std::string head;  ///< the pull request's present commit
};
/// From the files and, with --pr, from the pull request.
Collected collect_reports(const Strings& files, const Invocation& invocation);
/// The same, without secrets in what a matrix shows.
Collected collect_for_matrix(const Strings& files, const Invocation& invocation);

}  // namespace blocksmith::workflow
