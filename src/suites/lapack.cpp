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

/// Follows the output of lapack_testing.py. A test is one run of a program, named after its output: "dnep" for
/// dnep.out. It tries thousands of matrices, and each that fails counts.
class TestingOutput {
public:
    void read(const std::string& line) {
        static const Pattern starts(R"(^(?:--> +)?Testing .*?\b(\w+)\.out\b)");
        static const Pattern count(R"((failing to pass the threshold|Illegal Error|Info Error): (\d+))");
        static const Pattern total(R"(^--> ALL PRECISIONS\s+(\d+)\s+(\d+)\s+\(.*?\)\s+(\d+)\s)");
        if (const auto test = starts.search(line)) report.cases.push_back({.name = (*test)[1], .other_failures = 0});
        if (const auto totals = total.search(line)) return finish(*totals);
        if (report.cases.empty()) return;
        if (contains(line, "---- WARNING: please check")) fail(0, 1, "it has no output");
        if (contains(line, "... FAILED(")) fail(0, 1, "its program failed");
        if (const auto failures = count.search(line)) {
            const std::int64_t number = count_in((*failures)[2]);
            const bool is_numerical = starts_with((*failures)[1], "failing");
            (is_numerical ? numerical_ : other_) += number;
            fail(is_numerical ? number : 0, is_numerical ? 0 : number, (*failures)[1] + ": " + (*failures)[2]);
        }
    }

    Report report{.broken = "printed no summary"};

private:
    void fail(std::int64_t numerical, std::int64_t other, const std::string& detail) {
        Case& test = report.cases.back();
        test.status = Status::failed;
        test.numerical_failures += numerical;
        test.other_failures += other;
        test.detail += (test.detail.empty() ? "" : "; ") + detail;
    }

    // With --short, the summary is all there is.
    void finish(const Match& totals) {
        report.broken = totals[1] == "0" ? "ran no test" : "";
        const std::int64_t numerical = count_in(totals[2]) - numerical_;
        const std::int64_t other = count_in(totals[3]) - other_;
        if (numerical <= 0 && other <= 0 && !report.cases.empty()) return;
        report.cases.push_back({.name = "summary", .other_failures = 0});
        if (numerical > 0) fail(numerical, 0, "numerical errors: " + std::to_string(numerical));
        if (other > 0) fail(0, other, "other errors: " + std::to_string(other));
    }

    std::int64_t numerical_ = 0, other_ = 0;
};

}  // namespace

Report read_lapack_output(const std::string& file, const Exit& exit) {
    TestingOutput output;
    read_lines(file, [&](const std::string& line) { output.read(line); });
    // The script succeeds however many tests fail.
    if (!exit.ok() && output.report.broken.empty()) output.report.broken = "failed outside its tests";
    return output.report;
}

}  // namespace blocksmith::suites
