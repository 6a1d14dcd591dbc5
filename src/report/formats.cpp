#include "report/formats.hpp"

#include <blocksmith/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::report {

const char* heading_of(Status status) {
    return status == Status::success ? "SUCCESS" : status == Status::failed ? "FAIL" : "SKIPPED";
}

std::string words_for(Verdict verdict) {
    return replace_all(enum_name(verdict), "-", " ");
}

std::string test_counts(const BuildResult& build) {
    std::string counts = suites::summary_line(build.tests);
    if (build.unnamed_passes == 0) return counts;
    const std::string passed = std::to_string(build.tests.passed() + build.unnamed_passes) + " passed";
    if (build.tests.passed() > 0) return passed + counts.substr(std::min(counts.find(','), counts.size()));
    return counts.empty() || counts[0] > '9' ? passed : passed + ", " + counts;
}

Strings error_lines(const BuildResult& build) {
    if (!build.error) return {};
    return split(trim(build.error->message + "\n" + join(build.error->context, "\n")), '\n');
}

std::string totals_line(const Report& report) {
    const auto count = [&](Status status) { return std::ranges::count(report.builds, status, &BuildResult::status); };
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

std::string remark_on(const BuildResult& build) {
    return build.status == Status::failed && !build.step.empty() ? "in the step " + build.step : build.why;
}

}  // namespace blocksmith::report
