#include "suites/printed.hpp"
#include "suites/report_files.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::suites {
namespace {

/// Bounded, so that no sum of them overflows.
std::int64_t count_in(const std::string& digits) {
    constexpr std::int64_t most = 1'000'000'000;
    return std::min(parse_integer(digits).value_or(most), most);
}

void add_failures(Case& test, std::int64_t numerical, std::int64_t other, const std::string& detail) {
    test.status = Status::failed;
    test.numerical_failures += numerical;
    test.other_failures += other;
    test.detail += (test.detail.empty() ? "" : "; ") + detail;
}

/// For the failures that no test has named. With --short, the summary is all there is.
void add_summary(Report& report, std::int64_t numerical, std::int64_t other) {
    if (numerical <= 0 && other <= 0 && !report.cases.empty()) return;
    Case& summary = report.cases.emplace_back({.name = "summary", .other_failures = 0});
    if (numerical > 0) add_failures(summary, numerical, 0, "numerical errors: " + std::to_string(numerical));
    if (other > 0) add_failures(summary, 0, other, "other errors: " + std::to_string(other));
}

}  // namespace

/// Follows the output of lapack_testing.py. A test is one run of a program, named after its output: "dnep" for
/// dnep.out. It tries thousands of matrices, and each that fails counts.
Report read_lapack_output(const std::string& file, const Exit& exit) {
    static const Pattern starts(R"(^(?:--> +)?Testing .*?\b(\w+)\.out\b)");
    static const Pattern count(R"((failing to pass the threshold|Illegal Error|Info Error): (\d+))");
    static const Pattern total(R"(^--> ALL PRECISIONS\s+(\d+)\s+(\d+)\s+\(.*?\)\s+(\d+)\s)");
    Report report{.broken = "printed no summary"};
    std::int64_t numerical = 0, other = 0;
    read_lines(file, [&](const std::string& line) {
        if (const auto test = starts.search(line)) report.cases.push_back({.name = (*test)[1], .other_failures = 0});
        if (const auto totals = total.search(line)) {
            report.broken = (*totals)[1] == "0" ? "ran no test" : "";
            return add_summary(report, count_in((*totals)[2]) - numerical, count_in((*totals)[3]) - other);
        }
        if (report.cases.empty()) return;
        Case& last = report.cases.back();
        if (contains(line, "---- WARNING: please check")) add_failures(last, 0, 1, "it has no output");
        if (contains(line, "... FAILED(")) add_failures(last, 0, 1, "its program failed");
        if (const auto failures = count.search(line)) {
            const std::int64_t number = count_in((*failures)[2]);
            const bool is_numerical = starts_with((*failures)[1], "failing");
            (is_numerical ? numerical : other) += number;
            add_failures(last, is_numerical ? number : 0, is_numerical ? 0 : number, (*failures)[0]);
        }
    });
    // The script succeeds however many tests fail.
    if (!exit.ok() && report.broken.empty()) report.broken = "failed outside its tests";
    return report;
}

}  // namespace blocksmith::suites
