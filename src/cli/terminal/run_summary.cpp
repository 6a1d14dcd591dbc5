#include "cli/terminal/run_summary.hpp"

#include "cli/terminal/output.hpp"
#include "cli/terminal/wording.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::cli {
namespace {

std::string verdict_on(const report::Build& build, const std::string& verb) {
    if (!build.outcome.empty()) return build.outcome;
    return build.status == report::Status::success ? verb : to_text(build.status);
}

void print_build(const report::Build& build, const std::string& verb) {
    const std::string remark =
        build.status == report::Status::failed ? (build.step.empty() ? "" : "in the step " + build.step) : build.why;
    print_line(
        join_words({painted_state(verdict_on(build, verb)), build.module, remark.empty() ? "" : "(" + remark + ")"}));
    // The whole error may have scrolled away hours ago.
    if (build.error) print_line("  " + build.error->message.substr(0, build.error->message.find('\n')));
    if (build.error && !build.log.empty()) print_line("  log: " + build.log);
    if (const std::string tests = suites::summary_line(build.tests); !tests.empty()) print_line("  tests: " + tests);
    for (const std::string& line : suites::detail_lines(build.tests)) print_line("    " + line);
    for (const Value& probe : build.probes) print_line("  " + probe_text(probe));
}

}  // namespace

void print_summary(const std::vector<report::Build>& builds, const std::string& verb) {
    Strings verdicts;
    for (const report::Build& build : builds) {
        print_build(build, verb);
        verdicts.push_back(verdict_on(build, verb));
    }
    if (builds.size() < 2) return;
    Strings counts;
    for (auto verdict = verdicts.begin(); verdict != verdicts.end(); ++verdict) {
        if (std::find(verdicts.begin(), verdict, *verdict) == verdict)
            counts.push_back(std::to_string(std::count(verdict, verdicts.end(), *verdict)) + " " + *verdict);
    }
    flush_results();
    tell(std::to_string(builds.size()) + " packages: " + join(counts, ", "));
}

}  // namespace blocksmith::cli
