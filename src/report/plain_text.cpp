#include "report/escaping.hpp"
#include "report/formats.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::report {
namespace {

Strings lines_of(const Build& build) {
    const std::string remark =
        build.status == Status::failed && !build.step.empty() ? "in the step " + build.step : build.why;
    Strings lines{
        fmt::format("{:8}{}{}", heading_of(build.status), build.module, remark.empty() ? "" : " (" + remark + ")")};
    if (const Comparison& comparison = build.comparison; comparison.verdict != Verdict::not_compared) {
        lines.push_back("  " + words_for(comparison.verdict) + ": " + comparison.why);
        for (const TestVerdict& test : comparison.tests)
            lines.push_back("    " + words_for(test.verdict) + ": " + test.test);
    }
    if (const std::string counts = test_counts(build); !counts.empty()) lines.push_back("  tests: " + counts);
    for (const std::string& line : suites::detail_lines(build.tests)) lines.push_back("    " + line);
    for (const Value& probe : build.probes) {
        lines.push_back("  probe " + probe["name"].text_or() + ": " + probe["status"].text_or() +
                        (probe["detail"].truthy() ? " (" + probe["detail"].text_or() + ")" : ""));
    }
    for (const std::string& line : error_lines(build)) lines.push_back("  | " + line);
    return lines;
}

}  // namespace

const char* heading_of(Status status) {
    return status == Status::success ? "SUCCESS" : status == Status::failed ? "FAIL" : "SKIPPED";
}

std::string words_for(Verdict verdict) {
    return replace_all(to_text(verdict), "-", " ");
}

std::string test_counts(const Build& build) {
    std::string counts = suites::summary_line(build.tests);
    if (build.unnamed_passes == 0) return counts;
    const std::string passed = std::to_string(build.tests.passed() + build.unnamed_passes) + " passed";
    if (build.tests.passed() > 0) return passed + counts.substr(std::min(counts.find(','), counts.size()));
    return counts.empty() || counts[0] > '9' ? passed : passed + ", " + counts;
}

Strings error_lines(const Build& build) {
    if (!build.error) return {};
    return split(trim(build.error->message + "\n" + join(build.error->context, "\n")), '\n');
}

std::string totals_line(const Report& report) {
    const auto count = [&](Status status) {
        return std::count_if(report.builds.begin(), report.builds.end(),
                             [&](const Build& build) { return build.status == status; });
    };
    const auto skipped = count(Status::skipped);
    return fmt::format("Build succeeded for {} out of {}{}", count(Status::success), report.builds.size(),
                       skipped > 0 ? fmt::format(" ({} skipped)", skipped) : "");
}

const char* words_for(host::Origin origin) {
    return origin == host::Origin::detected  ? "detected"
           : origin == host::Origin::profile ? "taken from a profile, not detected"
                                             : "taken from a saved cpuinfo, not detected";
}

std::string words_for(const Change& change) {
    return (change.pr > 0 ? fmt::format("pull request {} of ", change.pr) : "") + change.repo + " at commit " +
           change.commit;
}

bool has_succeeded(const Report& report) {
    return std::none_of(report.builds.begin(), report.builds.end(),
                        [](const Build& build) { return build.status == Status::failed; });
}

std::string to_plain_text(const Report& report) {
    Strings lines{report.author.empty() ? "Test report" : "Test report by " + report.author};
    for (const Change& change : report.changes) lines.push_back("Tested " + words_for(change));
    for (const Build& build : report.builds) {
        for (std::string& line : lines_of(build)) lines.push_back(std::move(line));
    }
    lines.push_back(totals_line(report));
    lines.push_back(summary_line(report.host) + " (" + words_for(report.host.origin) + ")");
    std::string text;
    for (const std::string& line : lines) text += printable(line) + "\n";
    return text;
}

}  // namespace blocksmith::report
