#pragma once

#include <functional>
#include <string>

// Reports hold the tests' output and can be huge, so they are read as streams.

namespace blocksmith::suites {

/// Nothing for a missing file. A line is cut off after a few megabytes.
void read_lines(const std::string& path, const std::function<void(const std::string&)>& consume);

/// A `testcase` of a JUnit file.
struct JunitCase {
    std::string name;
    std::string class_name;
    std::string status;
    bool failed = false;
    bool skipped = false;
    std::string message;  ///< of the first failure, or of the skip
};

/// Throws Error if the file is not well-formed.
void read_junit(const std::string& path, const std::function<void(const JunitCase&)>& consume);

/// The number at the start of the text, or 0.
double seconds_in(const std::string& text);

/// Text from a test made fit for a report: one short line without control characters.
std::string one_line(std::string_view text);

}  // namespace blocksmith::suites
