#include "report/build_result.hpp"

namespace blocksmith::report {

Verdict Comparison::verdict_on(std::string_view test) const {
    for (const TestVerdict& each : tests) {
        if (each.test == test) return each.verdict;
    }
    return Verdict::not_compared;
}

bool went_as_asked(const BuildResult& build) {
    return build.status == Status::success || build.outcome == Outcome::stopped;
}

std::string verb_for(const BuildResult& build, const std::string& whole) {
    if (build.outcome != Outcome::whole) return enum_name(build.outcome);
    return build.status == Status::success ? whole : enum_name(build.status);
}

bool failed_beyond_tests(const BuildResult& build) {
    const bool were_allowed = build.tests.ok() && !build.step.empty() && build.step != "test";
    return build.status == Status::failed && (build.tests.unexpected() == 0 || were_allowed);
}

}  // namespace blocksmith::report
