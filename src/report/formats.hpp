#pragma once

#include "report/report.hpp"

namespace blocksmith::report {

/// Everything, in the form that EasyBuild's reviewers know.
std::string to_markdown(const Report& report);
/// The same within `most` bytes: lists and logs are cut as far as needed, and it says so.
std::string to_short_markdown(const Report& report, std::size_t most);
/// A test suite for each build, with the build itself as its first case.
std::string to_junit(const Report& report);
/// For a terminal.
std::string to_plain_text(const Report& report);

// Words that the forms share. They hold the report's texts unescaped.

/// SUCCESS, FAIL or SKIPPED.
const char* heading_of(Status status);
/// "already failing"
std::string words_for(Verdict verdict);
/// "12 passed, 1 failed"; empty if there was no suite.
std::string test_counts(const BuildResult& build);
/// The error's message, then its excerpt of the log.
Strings error_lines(const BuildResult& build);
/// "Build succeeded for 2 out of 3"
std::string totals_line(const Report& report);
/// "detected", "taken from a profile"
const char* words_for(host::Origin origin);
/// "pull request 12 of site/recipes at COMMIT"
std::string words_for(const Change& change);
/// Where it failed, or else its `why`.
std::string remark_on(const BuildResult& build);

}  // namespace blocksmith::report
