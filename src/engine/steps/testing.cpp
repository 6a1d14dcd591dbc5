#include "engine/steps/testing.hpp"

#include "engine/actions/suite.hpp"
#include "engine/executors/step_limit.hpp"
#include "engine/job/test_site.hpp"

#include <blocksmith/version.hpp>

#include <algorithm>
#include <utility>

namespace blocksmith::engine {
namespace {

constexpr const char* recipes_reason = "the recipe excludes it";

/// An item of exclude_tests that is a table.
struct ExcludedByRecipe {
    Value test, why;
    Dict unknown;
    BLOCKSMITH_FIELDS(test, why, rest(unknown))
};

// A rule that brings a test back undoes what the recipe excludes, not what another rule does.
bool is_brought_back(Unit& unit, const std::string& test) {
    for (const resolve::Effect* effect : unit.effects()) {
        for (const std::string& pattern : effect->build.include_tests) {
            if (!matches_wildcard(pattern, test)) continue;
            unit.session.transcript.decide("test " + test, "runs, although the recipe excludes it", effect->why,
                                           effect->link, effect->author());
            return true;
        }
    }
    return false;
}

}  // namespace

void Testing::exclude(Unit& unit, const suites::Exclusion& exclusion, const Unit* scope) {
    if (exclusion.rule == "recipe" && is_brought_back(unit, exclusion.test)) return;
    const auto is_same = [&](const Entry& entry) { return entry.exclusion == exclusion && entry.scope == scope; };
    if (std::ranges::none_of(entries_, is_same)) entries_.push_back({exclusion, scope});
}

void Testing::add_unit(Unit& unit) {
    const Unit* scope = unit.parent ? &unit : nullptr;
    for (const resolve::Effect* effect : unit.own_effects()) {
        for (const std::string& test : effect->build.exclude_tests)
            exclude(unit, {test, effect->why, effect->rule}, scope);
        for (const std::string& test : effect->build.known_failures)
            known_failures_.push_back({{test, effect->why, effect->rule}, scope});
    }
    const Value tests = unit.own("exclude_tests");
    for (const Value& test : tests.items()) {
        const auto item = test.is_dict() ? decode<ExcludedByRecipe>(test) : ExcludedByRecipe{test, recipes_reason};
        if (item.test.is_text() && item.why.is_text() && item.unknown.empty()) {
            exclude(unit, {item.test.as_text(), item.why.as_text(), "recipe"}, scope);
        } else {
            unit.error("invalid-parameter",
                       "each item of exclude_tests must be a test's name, or a table with test and why",
                       "exclude_tests");
        }
    }
}

// Names take the place of a count, or that would go on hiding other failures.
void Testing::allow_failures(Unit& unit, action::Test& test) {
    std::int64_t allowed = unit.parameter("allowed_test_failures").integer_or(0);
    for (const resolve::Effect* effect : unit.effects()) {
        const resolve::BuildRequests& build = effect->build;
        const auto allows_some = [](const auto& own) { return own && *own != action::Allowance(); };
        const bool has_count = allowed > 0 || test.allowances.numerical.value_or(0) > 0 ||
                               allows_some(test.allowances.other) || allows_some(test.allowances.crashes);
        const bool replaces_count = !build.known_failures.empty() && has_count && test.runner != "plain";
        if (!replaces_count && !build.allow_failures) continue;
        if (replaces_count) test.allowances = {};
        allowed = build.allow_failures.value_or(0);
        session_.transcript.decide("allowed test failures", allowed,
                                   build.allow_failures ? effect->why : "known failures take the place of a number",
                                   effect->link, effect->author());
    }
    test.allowed_failures = std::max<std::int64_t>(allowed - static_cast<std::int64_t>(failures_[&unit]), 0);
    for (Entry& entry : known_failures_) {
        if (entry.scope && entry.scope != &unit) continue;
        if (test.runner == "plain") {
            entry.plain_suite = test._command;
        } else {
            entry.was_applied = true;
            test.known_failures.push_back({entry.exclusion.test, entry.exclusion.why, entry.exclusion.rule});
        }
    }
}

// A rule knows the package better than the run's setting does, and that the site better than an easyblock.
void Testing::limit_time(Unit& unit, action::Test& test) {
    if (const auto given = test_time_limit(session_.settings)) test.time_limit = given;
    for (const resolve::Effect* effect : unit.effects()) {
        if (effect->build.test_time_limit_seconds) test.time_limit = effect->build.test_time_limit_seconds;
    }
    if (test.time_limit.value_or(0) <= 0 || suites::selects_tests(suite_of(test))) return;
    test.time_limit.reset();
    session_.transcript.decide("time limit of each test in " + test.suite, "none",
                               "its runner cannot leave a test out; --step-time-limit still applies");
}

void Testing::assign_gpu(Unit& unit, action::Test& test) {
    has_gpu_suite_ = true;
    for (const host::Host* host : {&session_.job.host, &session_.job.node}) {
        if (host->gpus.empty() && !test.not_run) test.not_run = host::why_no_gpu(*host);
    }
    if (test.not_run) return;
    const Strings gpus = unit.facts().gpus;
    const char* variable = host::visible_devices_variable(session_.job.node.gpus.front());
    Dict variables{{"BLOCKSMITH_GPUS", join(gpus, ",")},
                   {"BLOCKSMITH_GPU_VARIABLE", variable},
                   {"BLOCKSMITH_GPU_LOCKS", session_.layout.work_dir + "/gpus"}};
    host::Gpu first = session_.job.node.gpus.front();
    first.id = gpus.front();
    for (const auto& [name, value] : host::variables_selecting(first)) variables.set(name, value);
    variables.update(test.shell.env);
    test.shell.env = std::move(variables);
}

void Testing::prepare(Unit& unit, action::Test& test) {
    has_suite_ = true;
    if (const auto python = session_.dependency("Python");
        python && suites::runner_from_text(test.runner) == suites::Runner::pytest &&
        version_in(python->version, "<3.6")) {
        test.runner = "plain";
        session_.transcript.decide("test_runner", "plain", "naming pytest's tests needs Python 3.6");
    }
    for (const action::Exclusion& each : std::exchange(test.exclusions, {}))
        exclude(unit, {each.test, each.why.value_or(recipes_reason), each.rule.value_or("recipe")}, &unit);
    test._command = test.shell.command;
    const suites::Suite suite = suite_of(test);
    for (Entry& entry : entries_) {
        if (entry.scope && entry.scope != &unit) continue;
        if (suite.runner == suites::Runner::plain) {
            entry.plain_suite = suite.command;
        } else {
            entry.was_applied = true;
            test.exclusions.push_back({entry.exclusion.test, entry.exclusion.why, entry.exclusion.rule});
        }
    }
    test.shell.command = suites::shown_command(suite, exclusions_of(test.exclusions));
    allow_failures(unit, test);
    limit_time(unit, test);
    if (session_.settings[setting::skip_test_step]) test.not_run = "--skip-test-step was given";
    if (test.gpus) assign_gpu(unit, test);
}

void Testing::add_results(const Unit& unit, const suites::Results& results) {
    failures_[&unit] += static_cast<std::size_t>(results.charged);
    suites::Results& all = session_.transcript.tests;
    const std::size_t earlier = all.suites.size();
    all.merge(results);
    // The report's host says as much.
    const suites::Site here = test_site(session_.job, session_.resources.environment);
    for (std::size_t index = earlier; index < all.suites.size(); ++index) {
        std::vector<suites::RanOn>& ran_on = all.suites[index].ran_on;
        if (session_.job.host.origin == host::Origin::detected && ran_on.size() == 1 && ran_on.front().site == here)
            ran_on.clear();
    }
    session_.transcript.report(results.findings);
}

void Testing::review_known_failures() {
    suites::Exclusions applied;
    for (const Entry& entry : known_failures_) {
        const suites::Exclusion& known = entry.exclusion;
        if (entry.was_applied) applied.push_back(known);
        if (entry.was_applied || !entry.plain_suite) continue;
        session_.transcript.report(Severity::warning, "tests-not-by-name",
                                   known.rule + " names " + known.test + " as known to fail, but `" +
                                       *entry.plain_suite + "` is a plain command, whose tests have no names");
    }
    session_.transcript.report(suites::review_known_failures(session_.transcript.tests, applied));
}

void Testing::finish() {
    review_known_failures();
    suites::Results& results = session_.transcript.tests;
    suites::Exclusions applied;
    for (const Entry& entry : entries_) {
        const suites::Exclusion& exclusion = entry.exclusion;
        if (entry.was_applied) {
            applied.push_back(exclusion);
        } else if (entry.plain_suite && !session_.settings[setting::skip_test_step]) {
            session_.transcript.report(suites::inapplicable_exclusions(
                {session_.package.name, suites::Runner::plain, *entry.plain_suite}, {exclusion}));
        } else {
            session_.transcript.report(
                Severity::note, "unused-exclusion",
                exclusion.rule + " excludes " + exclusion.test + ", but no test suite runs that could have it");
        }
    }
    if (!results.suites.empty()) session_.transcript.report(suites::review_exclusions(results, applied));
    // Such a suite usually skips its GPU tests and passes.
    if (has_suite_ && !has_gpu_suite_ && session_.job.node.gpus.empty() && session_.dependency("CUDA")) {
        results.not_run.push_back({"GPU tests", host::why_no_gpu(session_.job.node), ""});
        session_.transcript.report(
            Severity::warning, "gpu-tests-not-run",
            "this is a CUDA build, but no test can run on a GPU: " + host::why_no_gpu(session_.job.node));
    }
}

suites::Exclusions Testing::excluded() const {
    suites::Exclusions all;
    for (const Entry& entry : entries_) all.push_back(entry.exclusion);
    std::stable_partition(all.begin(), all.end(), [](const auto& each) { return each.rule == "recipe"; });
    return all;
}

}  // namespace blocksmith::engine
