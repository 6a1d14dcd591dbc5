#include "suites/printed.hpp"
#include "system/lists.hpp"
#include "system/wording.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace blocksmith::suites {
namespace {

std::unique_ptr<Driver> driver_for(const Suite& suite) {
    switch (suite.runner) {
        case Runner::ctest: return ctest_driver(suite);
        case Runner::bazel: return bazel_driver(suite);
        case Runner::pytest: return pytest_driver(suite);
        case Runner::googletest: return googletest_driver(suite);
        case Runner::automake: return automake_driver(suite);
        case Runner::blas: return std::make_unique<PrintingDriver>(suite.command, read_blas_output);
        case Runner::lapack: return std::make_unique<PrintingDriver>(suite.command, read_lapack_output);
        case Runner::tap: return tap_driver(suite);
        case Runner::cargo: return cargo_driver(suite);
        case Runner::go: return go_driver(suite);
        case Runner::lit: return lit_driver(suite);
        case Runner::dejagnu: return dejagnu_driver(suite);
        case Runner::fftw: return std::make_unique<PrintingDriver>(suite.command, read_fftw_output);
        case Runner::plain: break;
    }
    return nullptr;
}

Strings patterns_of(const Exclusions& exclusions) {
    Strings patterns;
    for (const Exclusion& exclusion : exclusions) add_once(patterns, exclusion.test);
    return patterns;
}

/// Sorted too, since the order of a parallel run would make equal reports differ.
void keep_worst_of_each(std::vector<Case>& cases) {
    std::ranges::stable_sort(cases, [](const Case& left, const Case& right) {
        return left.name != right.name ? left.name < right.name : left.status > right.status;
    });
    const auto same_test = [](const Case& left, const Case& right) { return left.name == right.name; };
    cases.erase(std::unique(cases.begin(), cases.end(), same_test), cases.end());
}

Strings names_of_failed(const std::vector<Case>& cases) {
    Strings names;
    for (const Case& test : cases)
        if (test.status == Status::failed) names.push_back(test.name);
    return names;
}

std::string count_and_name(const Strings& failed) {
    return counted(failed.size(), "test") + " failed: " + join(abridged(failed, 20), ", ");
}

std::string label_of(const Suite& suite) {
    return "test suite '" + suite.name + "'";
}

Results run_plain(const Suite& suite, const Policy& policy, const RunShell& run) {
    Results results{.suites = {{suite.name, enum_name(suite.runner)}}};
    for (const Finding& finding : inapplicable_exclusions(suite, policy.exclusions))
        results.problems.push_back(finding.message);
    if (!results.ok()) {
        results.not_run.push_back({suite.name, "its exclusions cannot be applied"});
        results.names_known = false;
        return results;
    }
    const Exit exit = run(suite.command).exit;
    if (exit.ok()) return results;
    results.problems.push_back(label_of(suite) + " failed: `" + suite.command + "` " + exit.describe());
    if (policy.allowed_failures > 0 || policy.retry_failed) {
        results.findings.push_back(
            {Severity::warning, "tests-not-by-name",
             label_of(suite) + " is a plain command, so its failures cannot be counted or retried"});
    }
    return results;
}

class SuiteRun {
public:
    SuiteRun(const Suite& suite, const Policy& policy, std::string scratch, const RunShell& run, const RunShell& list)
        : suite_(suite),
          policy_(policy),
          scratch_(std::move(scratch)),
          run_(run),
          list_(list),
          driver_(driver_for(suite)) {}

    Results run() {
        const std::optional<Listing> listing = list_tests();
        if (listing) {
            std::size_t excluded = 0;
            for (const Listed& target : *listing) excluded += note_if_excluded(target) ? 1 : 0;
            all_are_excluded_ = excluded > 0 && excluded == listing->size();
        }
        Report report =
            run_once({patterns_of(listing ? results_.matched : policy_.exclusions), listing ? &*listing : nullptr});
        for (const std::string& test : report.left_out) note_if_excluded({test});
        // A runner may run an excluded test all the same, as CTest does with a fixture that others need.
        std::erase_if(report.cases, [&](const Case& test) { return note_if_excluded({test.name}); });
        if (!listing && !report.broken.empty()) results_.names_known = false;

        if (policy_.retry_failed && report.broken.empty()) retry(report.cases);
        record(report);
        if (policy_.run_excluded) run_excluded();
        if (listing) match_beyond_filter();
        if (listing_has_failed_) note_patterns();
        return std::move(results_);
    }

private:
    std::optional<Listing> list_tests() {
        if (policy_.exclusions.empty()) return std::nullopt;
        const TemporaryDirectory folder(scratch_);
        const std::string command = driver_->listing_command(folder / "tests");
        if (command.empty()) return std::nullopt;
        const Exit exit = list_(command).exit;
        Listing listing = driver_->read_listing(folder / "tests");
        if (exit.ok() || !listing.empty()) return listing;
        listing_has_failed_ = true;
        results_.names_known = false;
        results_.findings.push_back({Severity::warning, "tests-not-listed",
                                     "listing the tests of " + label_of(suite_) + " " + exit.describe() +
                                         ", so its exclusions were not checked"});
        return std::nullopt;
    }

    /// The runner has left these out without naming a test, so the patterns stand for them.
    void note_patterns() {
        for (const Exclusion& exclusion : policy_.exclusions)
            if (!contains(results_.matched, exclusion))
                results_.excluded.push_back({exclusion.test, exclusion.why, exclusion.rule});
    }

    /// The exclusion of a test that the command does not select is not stale.
    void match_beyond_filter() {
        Exclusions unmatched = policy_.exclusions;
        std::erase_if(unmatched, [&](const Exclusion& exclusion) { return contains(results_.matched, exclusion); });
        if (unmatched.empty()) return;
        const TemporaryDirectory folder(scratch_);
        const std::string command = driver_->unfiltered_listing_command(folder / "tests");
        if (command.empty()) return;
        if (!list_(command).exit.ok()) results_.names_known = false;
        const Listing all = driver_->read_listing(folder / "tests");
        for (const Exclusion& exclusion : unmatched) {
            const auto matches = [&](const Listed& test) { return driver_->matches(exclusion.test, test.name); };
            if (std::ranges::any_of(all, matches)) results_.matched.push_back(exclusion);
        }
    }

    bool note_if_excluded(const Listed& target) {
        bool is_excluded = false;
        for (const Exclusion& exclusion : policy_.exclusions) {
            if (!driver_->matches(exclusion.test, target.name)) continue;
            is_excluded = true;
            add_once(results_.matched, exclusion);
            if (target.is_test && noted_.emplace(target.name, exclusion.rule).second)
                results_.excluded.push_back({target.name, exclusion.why, exclusion.rule});
        }
        return is_excluded;
    }

    /// A new folder each time, so that an old report is never taken for this run's.
    Report run_once(const Selection& selection) const {
        const TemporaryDirectory folder(scratch_);
        driver_->prepare(folder.path());
        const ShellResult result = run_(driver_->command(selection, folder.path()));
        Report report;
        if (const auto error = catch_error([&] { report = driver_->read_report(folder.path(), result); })) {
            const bool is_limit = error->status == ExitStatus::bad_input;
            report.broken = is_limit ? "reported " + error->message : "wrote damaged results (" + error->message + ")";
        }
        keep_worst_of_each(report.cases);

        const Exit& exit = result.exit;
        const bool was_killed = exit.timed_out || exit.code > 128;
        const bool is_explained = exit.ok() || report.found_none || (all_are_excluded_ && !was_killed) ||
                                  (!was_killed && !names_of_failed(report.cases).empty());
        if (report.broken.empty() && !is_explained) report.broken = "failed outside its tests";
        if (!report.broken.empty()) report.broken += " and " + exit.describe();
        return report;
    }

    /// In batches that fit a command line. If one crashes, its other tests still get their turn.
    std::map<std::string, Status> run_alone(const Strings& tests) const {
        constexpr std::size_t batch_size = 50;
        std::map<std::string, Status> outcomes;
        const auto run_batch = [&](const Strings& batch) {
            const Report report = run_once({.only = batch});
            for (const Case& test : report.cases) outcomes[test.name] = test.status;
            return report.broken.empty();
        };
        if (!driver_->selects_tests()) {
            if (!tests.empty()) run_batch(tests);
            return outcomes;
        }
        for (auto next = tests.begin(); next != tests.end();) {
            const Strings batch(next, next + std::min<std::ptrdiff_t>(batch_size, tests.end() - next));
            next += static_cast<std::ptrdiff_t>(batch.size());
            if (run_batch(batch)) continue;
            for (const std::string& test : batch)
                if (!outcomes.contains(test) && (batch.size() == 1 || !run_batch({test})))
                    outcomes[test] = Status::failed;
        }
        return outcomes;
    }

    void retry(std::vector<Case>& cases) const {
        const auto outcomes = run_alone(names_of_failed(cases));
        for (Case& test : cases) {
            const auto again = outcomes.find(test.name);
            if (test.status != Status::failed || again == outcomes.end()) continue;
            if (again->second == Status::passed || again->second == Status::flaky) test.status = Status::flaky;
        }
    }

    void run_excluded() {
        std::set<std::string> tests;
        for (const ExcludedTest& excluded : results_.excluded) tests.insert(excluded.test);
        const auto outcomes = run_alone({tests.begin(), tests.end()});
        for (ExcludedTest& excluded : results_.excluded) {
            const auto outcome = outcomes.find(excluded.test);
            if (outcome != outcomes.end() && outcome->second != Status::skipped)
                excluded.outcome = outcome->second == Status::passed ? Status::passed : Status::failed;
        }
    }

    void record(const Report& report) {
        SuiteResult& own = results_.suites.emplace_back(SuiteResult{suite_.name, enum_name(suite_.runner)});
        for (const Case& test : report.cases) {
            if (test.status == Status::passed)
                own.passed.push_back(test.name);
            else if (test.status == Status::skipped)
                results_.not_run.push_back({suite_.name, test.detail.empty() ? "skipped" : test.detail, test.name});
            else
                (test.status == Status::failed ? results_.failed : results_.flaky)
                    .push_back({test.name, suite_.name, test.detail});
        }
        if (report.cases.empty() && report.broken.empty()) {
            const char* why = results_.excluded.empty() ? "it found no test" : "all its tests are excluded";
            results_.not_run.push_back({suite_.name, why});
        }
        judge(report.cases, report.broken);
    }

    /// Takes the suite's own allowances off its failures, and says what is allowed.
    std::string charge(const std::vector<Case>& cases) {
        std::int64_t numerical = 0, other = 0;
        for (const Case& test : cases) {
            if (test.status != Status::failed) continue;
            numerical += test.numerical_failures;
            other += test.other_failures;
        }
        const Allowances& own = policy_.own;
        results_.charged = numerical - std::min(numerical, own.numerical);
        if (own.other >= 0) results_.charged += other - std::min(other, own.other);
        Strings said;
        const auto say = [&](std::int64_t count, const char* kind, std::int64_t allowed) {
            said.push_back(std::to_string(count) + kind + ", of which " + std::to_string(allowed) + " are allowed");
        };
        if (numerical > 0) say(numerical, " numerical errors", own.numerical);
        if (other > 0 && own.other >= 0 && (own.other > 0 || own.numerical > 0)) say(other, " other errors", own.other);
        if (own.other < 0) said.emplace_back("any number may fail");
        if (policy_.allowed_failures > 0)
            said.push_back(std::to_string(policy_.allowed_failures) + (said.empty() ? " may fail" : " more may fail"));
        return said.empty() ? "" : " (" + join(said, "; ") + ")";
    }

    void judge(const std::vector<Case>& cases, const std::string& broken) {
        const Strings failed = names_of_failed(cases);
        const std::string label = label_of(suite_), allowance = charge(cases);
        if (!broken.empty())
            results_.problems.push_back(label + " " + broken + (failed.empty() ? "" : "; " + count_and_name(failed)));
        else if (results_.charged > std::max(policy_.allowed_failures, 0))
            results_.problems.push_back(label + ": " + count_and_name(failed) + allowance);
        else if (!failed.empty())
            results_.findings.push_back(
                {Severity::warning, "allowed-test-failures", label + ": " + count_and_name(failed) + allowance});
    }

    const Suite& suite_;
    const Policy& policy_;
    std::string scratch_;
    const RunShell& run_;
    const RunShell& list_;
    std::unique_ptr<Driver> driver_;
    Results results_;
    bool listing_has_failed_ = false;
    bool all_are_excluded_ = false;                        ///< then a runner may fail for having nothing to run
    std::set<std::pair<std::string, std::string>> noted_;  ///< test and rule
};

}  // namespace

Case& Cases::emplace_back(Case test) {
    if (size() == max_cases) throw Error::input("more than the limit of " + std::to_string(max_cases) + " tests");
    return vector::emplace_back(std::move(test));
}

Runner runner_from_text(std::string_view name) {
    Runner runner{};
    if (!catch_error([&] { runner = decode<Runner>(name); })) return runner;
    throw Error::input("unknown test runner '" + std::string(name) + "'")
        .with_suggestion(std::string("known are ") + enum_names(runner));
}

std::string shown_command(const Suite& suite, const Exclusions& exclusions) {
    const auto driver = driver_for(suite);
    return driver ? driver->command({patterns_of(exclusions)}, {}) : suite.command;
}

Findings inapplicable_exclusions(const Suite& suite, const Exclusions& exclusions) {
    Findings findings;
    if (suite.runner != Runner::plain) return findings;
    for (const Exclusion& exclusion : exclusions) {
        findings.push_back({Severity::error, "exclusion-not-applicable",
                            "cannot exclude the test '" + exclusion.test + "' (rule " + exclusion.rule + "): `" +
                                suite.command + "` is a plain command, whose tests have no names"});
    }
    return findings;
}

Results run_suite(const Suite& suite, const Policy& policy, const std::string& scratch, const RunShell& run,
                  const RunShell& list) {
    if (suite.runner == Runner::plain) return run_plain(suite, policy, run);
    make_directories(scratch);
    return SuiteRun(suite, policy, absolute_path(scratch), run, list ? list : run).run();
}

}  // namespace blocksmith::suites
