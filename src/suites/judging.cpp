#include "suites/judging.hpp"

#include "system/wording.hpp"

#include <cmath>

namespace blocksmith::suites {
namespace {

std::string count_and_name(const std::vector<Case>& failed) {
    Strings names;
    names.reserve(failed.size());
    for (const Case& test : failed) names.push_back(test.name + (test.detail == timed_out ? " (timed out)" : ""));
    return counted(names.size(), "test") + " failed: " + join(abridged(names, 20), ", ");
}

/// Takes the suite's own allowances off its failures, and says what is allowed.
std::string charge(const std::vector<Case>& failed, const Policy& policy, Results& results) {
    std::int64_t numerical = 0, other = 0, beyond = 0;
    for (const Case& test : failed) {
        numerical += test.numerical_failures;
        (test.beyond_own_allowance ? beyond : other) += test.other_failures;
    }
    const Allowances& own = policy.own;
    beyond = own.crashes < 0 ? 0 : beyond - std::min(beyond, own.crashes);
    results.charged = beyond + numerical - std::min(numerical, own.numerical);
    if (own.other >= 0) results.charged += other - std::min(other, own.other);
    Strings said;
    const auto say = [&](std::int64_t count, const char* kind, std::int64_t allowed) {
        said.push_back(std::to_string(count) + kind + ", of which " + std::to_string(allowed) + " are allowed");
    };
    if (numerical > 0) say(numerical, " numerical errors", own.numerical);
    if (other > 0 && own.other >= 0 && (own.other > 0 || own.numerical > 0)) say(other, " other errors", own.other);
    if (own.other < 0) said.emplace_back("any number may fail");
    if (beyond > 0 && own.other != 0) said.push_back(std::to_string(beyond) + " that no such number covers");
    if (policy.allowed_failures > 0)
        said.push_back(std::to_string(policy.allowed_failures) + (said.empty() ? " may fail" : " more may fail"));
    return said.empty() ? "" : " (" + join(said, "; ") + ")";
}

}  // namespace

const Exclusion* known_failure_of(const std::string& test, const Policy& policy, const Driver& driver) {
    const auto found = std::ranges::find_if(policy.known_failures,
                                            [&](const Exclusion& known) { return driver.matches(known.test, test); });
    return found == policy.known_failures.end() ? nullptr : &*found;
}

void judge(const Suite& suite, const Report& report, const Policy& policy, const Driver& driver, Results& results) {
    SuiteResult& own = results.suites.emplace_back(SuiteResult{suite.name, enum_name(suite.runner)});
    std::vector<Case> unexpected;
    for (const Case& test : report.cases) {
        if (test.seconds >= least_reported_seconds) own.seconds[test.name] = std::round(test.seconds * 10) / 10;
        const Exclusion* known = known_failure_of(test.name, policy, driver);
        if (test.status == Status::passed) {
            own.passed.push_back(test.name);
            if (known) results.fixed.push_back({test.name, suite.name, "", known->rule});
        } else if (test.status == Status::skipped) {
            results.not_run.push_back({suite.name, test.detail.empty() ? "skipped" : test.detail, test.name});
        } else if (test.status == Status::flaky) {
            results.flaky.push_back({test.name, suite.name, test.detail});
        } else {
            results.failed.push_back({test.name, suite.name, test.detail, known ? known->rule : ""});
            if (!known) unexpected.push_back(test);
        }
    }
    for (const Exclusion& known : policy.known_failures) {
        const auto is_named = [&](const std::string& test) { return driver.matches(known.test, test); };
        if (std::ranges::any_of(report.cases, is_named, &Case::name) ||
            std::ranges::any_of(results.excluded, is_named, &ExcludedTest::test))
            results.matched.push_back(known);
    }
    if (report.cases.empty() && report.broken.empty())
        results.not_run.push_back(
            {suite.name, results.excluded.empty() ? "it found no test" : "all its tests are excluded"});

    const std::string label = label_of(suite), allowance = charge(unexpected, policy, results);
    const std::string failures = unexpected.empty() ? "" : count_and_name(unexpected);
    if (!report.broken.empty())
        results.problems.push_back(label + " " + report.broken + (failures.empty() ? "" : "; " + failures));
    else if (results.charged > std::max(policy.allowed_failures, 0))
        results.problems.push_back(label + ": " + failures + allowance);
    else if (!failures.empty())
        results.findings.push_back({Severity::warning, "allowed-test-failures", label + ": " + failures + allowance});
}

}  // namespace blocksmith::suites
