#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "system/lists.hpp"

#include <fmt/core.h>

namespace blocksmith::report {
namespace {

Strings lines_of(const BuildResult& build) {
    const std::string remark = remark_on(build);
    Strings lines{
        fmt::format("{:8}{}{}", heading_of(build.status), build.module, remark.empty() ? "" : " (" + remark + ")")};
    if (const Comparison& comparison = build.comparison; comparison.verdict != Verdict::not_compared) {
        lines.push_back("  " + words_for(comparison.verdict) + ": " + comparison.why);
        for (const TestVerdict& test : comparison.tests)
            lines.push_back("    " + words_for(test.verdict) + ": " + test.test);
    }
    if (const std::string counts = test_counts(build); !counts.empty()) lines.push_back("  tests: " + counts);
    for (const std::string& line : suites::detail_lines(build.tests)) lines.push_back("    " + line);
    for (const suites::Probe& probe : build.probes) {
        lines.push_back("  probe " + probe.name + ": " + enum_name(probe.status) +
                        (probe.detail.empty() ? "" : " (" + probe.detail + ")"));
    }
    const needs::Needs needs = build.needs.value_or(needs::Needs());
    if (const std::string summary = summary_line(needs); !summary.empty()) lines.push_back("  needs: " + summary);
    for (const std::string& library : undeclared_libraries(needs)) lines.push_back("  undeclared library: " + library);
    for (const std::string& line : error_lines(build)) lines.push_back("  | " + line);
    return lines;
}

}  // namespace

std::string to_plain_text(const Report& report) {
    Strings lines{report.author.empty() ? "Test report" : "Test report by " + report.author};
    for (const Change& change : report.changes) lines.push_back("Tested " + words_for(change));
    for (const BuildResult& build : report.builds) append(lines, lines_of(build));
    lines.push_back(totals_line(report));
    lines.push_back(summary_line(report.host) + " (" + words_for(report.host.origin) + ")");
    std::string text;
    for (const std::string& line : lines) text += printable(line) + "\n";
    return text;
}

}  // namespace blocksmith::report
