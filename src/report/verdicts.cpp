#include "report/build_result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace blocksmith::report {
namespace {

using Names = std::set<std::string_view>;

Names names_of(const std::vector<suites::FailedTest>& tests) {
    Names names;
    for (const suites::FailedTest& test : tests) names.insert(test.test);
    return names;
}

std::string outcome_of(const BuildResult& base) {
    if (base.status == Status::success) return "the base commit builds";
    if (base.status == Status::skipped) return "the base commit was not built: " + base.why;
    if (failed_beyond_tests(base))
        return "the base commit fails" + (base.step.empty() ? "" : " in the step " + base.step);
    const std::size_t count = base.tests.failed.size();
    return fmt::format("on the base commit {} {}", count, count == 1 ? "test fails" : "tests fail");
}

Verdict verdict_on_step(const BuildResult& head, const BuildResult& base) {
    if (base.status == Status::skipped) return Verdict::undecided;
    if (failed_beyond_tests(base) && base.step == head.step) return Verdict::already_failing;
    // Tests come late, so a base that ran them got further than a head that did not.
    const bool got_further = !base.tests.suites.empty() && (head.tests.suites.empty() || head.step == base.step);
    return base.status == Status::success || got_further ? Verdict::regression : Verdict::undecided;
}

Verdict graver(Verdict left, Verdict right) {
    for (const Verdict verdict : {Verdict::regression, Verdict::undecided, Verdict::already_failing, Verdict::flaky}) {
        if (left == verdict || right == verdict) return verdict;
    }
    return Verdict::not_compared;
}

}  // namespace

Comparison of_flaky_tests(const BuildResult& head) {
    Comparison comparison;
    for (const suites::FailedTest& test : head.tests.flaky) comparison.tests.push_back({test.test, Verdict::flaky});
    if (comparison.tests.empty()) return comparison;
    comparison.verdict = Verdict::flaky;
    comparison.why = "what failed has passed on a retry";
    return comparison;
}

Comparison compare_with_base(const BuildResult& head, const BuildResult& base) {
    Comparison comparison = of_flaky_tests(head);
    comparison.why = outcome_of(base);
    const Names failed = names_of(base.tests.failed), flaky = names_of(base.tests.flaky);
    Names passed;
    for (const suites::SuiteResult& suite : base.tests.suites) passed.insert(suite.passed.begin(), suite.passed.end());
    for (const suites::FailedTest& test : head.tests.failed) {
        // A test that the base lacks or excludes is the change's doing too, but only if the base got as far.
        const bool ran_suite = !failed_beyond_tests(base) &&
                               std::ranges::count(base.tests.suites, test.suite, &suites::SuiteResult::name) > 0;
        const bool is_new = passed.contains(test.test) || base.status == Status::success || ran_suite;
        const Verdict verdict = failed.contains(test.test)  ? Verdict::already_failing
                                : flaky.contains(test.test) ? Verdict::flaky
                                : is_new                    ? Verdict::regression
                                                            : Verdict::undecided;
        comparison.tests.push_back({test.test, verdict});
        comparison.verdict = graver(comparison.verdict, verdict);
    }
    if (failed_beyond_tests(head)) comparison.verdict = graver(comparison.verdict, verdict_on_step(head, base));
    return comparison;
}

Comparison without_base(const BuildResult& head) {
    return compare_with_base(head, {.why = "it lacks this recipe"});
}

}  // namespace blocksmith::report
