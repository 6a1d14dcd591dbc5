#include "engine/steps/testing.hpp"

#include "engine/actions/actions.hpp"
#include "suites/suite.hpp"

#include <blocksmith/version.hpp>

#include <algorithm>

namespace blocksmith::engine {
namespace {

Value to_value(const suites::Exclusion& exclusion) {
    return Dict{{"test", exclusion.test}, {"why", exclusion.why}, {"rule", exclusion.rule}};
}

// A rule that brings a test back undoes what the recipe excludes, not what another rule does.
bool is_brought_back(Unit& unit, const std::string& test) {
    for (const Value* effect : unit.effects()) {
        for (const std::string& pattern : (*effect)["include_tests"].texts()) {
            if (!matches_wildcard(pattern, test)) continue;
            unit.session.journal.decide("test " + test, "runs, although the recipe excludes it",
                                        (*effect)["why"].text_or(), (*effect)["link"].text_or(),
                                        "rule " + (*effect)["rule"].as_text());
            return true;
        }
    }
    return false;
}

}  // namespace

void Testing::exclude(Unit& unit, const Value& test, const std::string& why, const std::string& rule,
                      const Unit* scope) {
    const suites::Exclusion exclusion{test.is_dict() ? test["test"].as_text() : test.as_text(),
                                      test["why"].text_or(why), rule};
    if (rule == "recipe" && is_brought_back(unit, exclusion.test)) return;
    const auto is_same = [&](const Entry& entry) { return entry.exclusion == exclusion && entry.scope == scope; };
    if (std::none_of(entries_.begin(), entries_.end(), is_same)) entries_.push_back({exclusion, scope, false, {}});
}

void Testing::add_unit(Unit& unit) {
    const Unit* scope = unit.parent ? &unit : nullptr;
    for (const Value* effect : unit.own_effects()) {
        for (const Value& test : (*effect)["exclude_tests"].items())
            exclude(unit, test, (*effect)["why"].text_or(), (*effect)["rule"].as_text(), scope);
    }
    if (!unit.is_own("exclude_tests")) return;
    const Value tests = unit.parameter("exclude_tests");
    for (const Value& test : tests.items()) {
        if (test.is_text() || (test["test"].is_text() && test["why"].is_text() && test.as_dict().size() == 2)) {
            exclude(unit, test, "the recipe excludes it", "recipe", scope);
        } else {
            unit.report(Severity::error, "invalid-parameter",
                        "each item of exclude_tests must be a test's name, or a table with test and why",
                        "exclude_tests");
        }
    }
}

std::int64_t Testing::allowance(Unit& unit) {
    std::int64_t allowed = unit.parameter("allowed_test_failures").integer_or(0);
    for (const Value* effect : unit.effects()) {
        if ((*effect)["allow_failures"].is_none()) continue;
        allowed = (*effect)["allow_failures"].as_integer();
        session_.journal.decide("allowed test failures", allowed, (*effect)["why"].text_or(),
                                (*effect)["link"].text_or(), "rule " + (*effect)["rule"].as_text());
    }
    return std::max<std::int64_t>(allowed - static_cast<std::int64_t>(failures_[&unit]), 0);
}

void Testing::assign_gpu(Unit& unit, Value& action) {
    has_gpu_suite_ = true;
    for (const host::Host* host : {&session_.job.host, &session_.job.node}) {
        if (host->gpus.empty() && action["not_run"].is_none()) action.set("not_run", host::why_no_gpu(*host));
    }
    if (!action["not_run"].is_none()) return;
    const Strings gpus = unit.answer(Dict{{"ask", "unit"}}, "engine")["value"]["gpus"].texts();
    const char* variable = host::visible_devices_variable(session_.job.node.gpus.front());
    Dict variables{{"BLOCKSMITH_GPUS", join(gpus, ",")},
                   {"BLOCKSMITH_GPU_VARIABLE", variable},
                   {"BLOCKSMITH_GPU_LOCKS", session_.layout.work_dir + "/gpus"}};
    host::Gpu first = session_.job.node.gpus.front();
    first.id = gpus.front();
    for (const auto& [name, value] : host::variables_selecting(first)) variables.set(name, value);
    variables.update(action["env"].entries());
    action.set("env", variables);
}

void Testing::prepare(Unit& unit, Value& action) {
    has_suite_ = true;
    if (const Value python = session_.dependency("Python");
        action["runner"] == "pytest" && version_in(python["version"].text_or("3.6"), "<3.6")) {
        action.set("runner", "plain");
        session_.journal.decide("test_runner", "plain", "naming pytest's tests needs Python 3.6", "", "engine");
    }
    for (const Value& test : action["exclusions"].items())
        exclude(unit, test, "the recipe excludes it", test["rule"].text_or("recipe"), &unit);
    const suites::Suite suite{action["suite"].as_text(), suites::runner_from_text(action["runner"].as_text()),
                              action["command"].as_text(), action["targets"].texts(),
                              action["query_command"].text_or()};
    List exclusions;
    for (Entry& entry : entries_) {
        if (entry.scope && entry.scope != &unit) continue;
        if (suite.runner == suites::Runner::plain) {
            entry.plain_suite = suite.command;
        } else {
            entry.was_applied = true;
            exclusions.push_back(to_value(entry.exclusion));
        }
    }
    action.as_dict().update({{"command", suites::shown_command(suite, exclusions_in(exclusions))},
                             {"_command", suite.command},
                             {"exclusions", exclusions},
                             {"allowed_failures", allowance(unit)}});
    if (session_.job.settings.flag("skip-test-step")) action.set("not_run", "--skip-test-step was given");
    if (action["gpus"].truthy()) assign_gpu(unit, action);
}

void Testing::add_results(const Unit& unit, const suites::Results& results) {
    failures_[&unit] += static_cast<std::size_t>(results.charged);
    session_.journal.tests.merge(results);
    session_.journal.report(results.findings);
}

void Testing::finish() {
    suites::Results& results = session_.journal.tests;
    suites::Exclusions applied;
    for (const Entry& entry : entries_) {
        const suites::Exclusion& exclusion = entry.exclusion;
        if (entry.was_applied) {
            applied.push_back(exclusion);
        } else if (entry.plain_suite && !session_.job.settings.flag("skip-test-step")) {
            session_.journal.report(suites::inapplicable_exclusions(
                {session_.job.package.name, suites::Runner::plain, *entry.plain_suite}, {exclusion}));
        } else {
            session_.journal.report(
                Severity::note, "unused-exclusion",
                exclusion.rule + " excludes " + exclusion.test + ", but no test suite runs that could have it");
        }
    }
    if (!results.suites.empty()) session_.journal.report(suites::review_exclusions(results, applied));
    // Such a suite usually skips its GPU tests and passes.
    if (has_suite_ && !has_gpu_suite_ && session_.job.node.gpus.empty() && !session_.dependency("CUDA").is_none()) {
        results.not_run.push_back({"GPU tests", host::why_no_gpu(session_.job.node), ""});
        session_.journal.report(
            Severity::warning, "gpu-tests-not-run",
            "this is a CUDA build, but no test can run on a GPU: " + host::why_no_gpu(session_.job.node));
    }
}

List Testing::excluded() const {
    List all;
    for (const Entry& entry : entries_) all.push_back(to_value(entry.exclusion));
    std::stable_partition(all.begin(), all.end(), [](const Value& each) { return each["rule"] == "recipe"; });
    return all;
}

}  // namespace blocksmith::engine
