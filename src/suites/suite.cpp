#include "suites/following.hpp"
#include "suites/journal.hpp"
#include "suites/judging.hpp"
#include "suites/parts.hpp"
#include "suites/printed.hpp"
#include "system/lists.hpp"
#include "system/wording.hpp"

#include <algorithm>
#include <csignal>
#include <map>
#include <set>

namespace blocksmith::suites {
namespace {

std::unique_ptr<Driver> driver_for(const Suite& suite) {
    switch (suite.runner) {
        case Runner::ctest: return ctest_driver(suite);
        case Runner::bazel: return bazel_driver(suite);
        case Runner::pytest: return pytest_driver(suite);
        case Runner::pytorch: return pytorch_driver(suite);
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
        case Runner::hpl: return std::make_unique<PrintingDriver>(suite.command, read_hpl_output);
        case Runner::testcode: return std::make_unique<PrintingDriver>(suite.command, read_testcode_output);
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

bool has_failed(const Case& test) {
    return test.status == Status::failed;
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
    const Exit exit = run(suite.command, {}).exit;
    if (exit.ok()) return results;
    results.problems.push_back(label_of(suite) + " failed: `" + suite.command + "` " + exit.describe());
    if (policy.allowed_failures > 0 || policy.retry_failed) {
        results.findings.push_back(
            {Severity::warning, "tests-not-by-name",
             label_of(suite) + " is a plain command, so its failures cannot be counted or retried"});
    }
    return results;
}

/// One run of the runner.
struct Round {
    Report report;
    Strings hung;              ///< the tests for which it was ended
    bool was_stopped = false;  ///< from outside, so that its end says nothing about its tests
};

class SuiteRun {
public:
    SuiteRun(const Suite& suite, const Policy& policy, std::string scratch, const RunShell& run, const RunShell& list)
        : suite_(suite),
          policy_(policy),
          scratch_(std::move(scratch)),
          run_(run),
          list_(list),
          driver_(driver_for(suite)),
          can_(driver_->abilities()),
          journal_(can_.leaves_out ? policy.keeping : Keeping{.site = policy.keeping.site}, policy.part.number,
                   [&](const std::string& folder, const auto& store) {
                       const Selection all;
                       Monitor(*driver_, all, folder, 0, {store}).look();
                   }) {}

    Results run() {
        const bool has_results = !journal_.entries().empty();
        const bool lists_exclusions = !policy_.exclusions.empty() && !can_.excludes_unlisted;
        if (lists_exclusions || is_part() || (can_.needs_listing && (has_results || watched_seconds() > 0)))
            list_tests(lists_exclusions);
        if (is_part() && !listing_) return {.not_run = {{suite_.name, "its tests could not be listed, to be split"}}};
        const bool has_matched = listing_ && lists_exclusions;
        if (listing_) {
            std::size_t excluded = 0;
            for (const Listed& target : *listing_) excluded += note_if_excluded(target) ? 1 : 0;
            all_are_excluded_ = has_matched && excluded > 0 && excluded == listing_->size();
        }
        if (has_results) review_stored();
        Round round = run_to_end({.excluded = patterns_of(has_matched ? results_.matched : policy_.exclusions),
                                  .listing = listing_ ? &*listing_ : nullptr});
        Report& report = round.report;
        for (const std::string& test : report.left_out) note_if_excluded({test});
        // A runner may run an excluded test all the same, as CTest does with a fixture that others need.
        journal_.forget([&](const Case& test) { return note_if_excluded({test.name}); });
        if (!has_matched && !report.broken.empty()) results_.names_known = false;
        if (is_part()) return end_part(round);

        if (report.broken.empty()) report.broken = join(journal_.problems(), ", and ");
        if (policy_.retry_failed && report.broken.empty()) retry();
        record(report);
        if (policy_.run_excluded) run_excluded();
        if (has_matched) match_beyond_filter();
        if (listing_has_failed_) note_patterns();
        // Now that they are reported, the next run may find a failure mended, or have what a skipped test lacked.
        journal_.forget([&](const Case& test) {
            const bool is_open = has_failed(test) || test.status == Status::skipped;
            return !round.was_stopped && (is_open || report.taints_results);
        });
        journal_.settle();
        return std::move(results_);
    }

private:
    bool is_part() const { return policy_.part.number > 0; }
    /// The time limit, unless the runner keeps it.
    double watched_seconds() const { return can_.limits_time ? 0 : policy_.time_limit_seconds; }

    void list_tests(bool for_exclusions) {
        const TemporaryDirectory folder(scratch_);
        const std::string file = folder / "tests";
        const std::string command =
            is_part() ? driver_->listing_command_for_parts(file) : driver_->listing_command(file);
        if (command.empty()) return;
        driver_->prepare({}, folder.path());
        const Exit exit = list_(command, {}).exit;
        Listing listing = driver_->read_listing(file);
        if (!listing.empty() || (exit.ok() && for_exclusions)) listing_ = std::move(listing);
        if (listing_ || !for_exclusions) return;
        listing_has_failed_ = true;
        results_.names_known = false;
        results_.findings.push_back({Severity::warning, "tests-not-listed",
                                     "listing the tests of " + label_of(suite_) + " " + exit.describe() +
                                         ", so its exclusions were not checked"});
    }

    /// Does away with the stored results that cannot be relied on.
    void review_stored() {
        if (can_.needs_listing) {
            std::map<std::string, int> uses;
            for (const Listed& test : listing_.value_or(Listing())) ++uses[test.name];
            // Of two tests with one name, only one may have run. And a test can print what looks like another's
            // failure.
            journal_.forget([&](const Case& test) {
                const int count = uses[driver_->listed_name(test.name)];
                return !listing_ || count > 1 || (count == 0 && has_failed(test));
            });
        }
        if (!policy_.say || is_part()) return;
        policy_.say(label_of(suite_) + (can_.needs_listing && !listing_
                                            ? " runs whole again, since its tests could not be listed"
                                            : " has the results of " + counted(journal_.entries().size(), "test") +
                                                  " already, and runs only the others"));
    }

    /// Results of other parts come in while this one starts, so they must not bear on the deal.
    Names tests_left_to_others() const {
        Listing open = listing_.value_or(Listing());
        std::erase_if(open, [&](const Listed& test) {
            const auto stored = journal_.entries().find(test.name);
            const auto excludes = [&](const Exclusion& each) { return driver_->matches(each.test, test.name); };
            return !test.is_test || std::ranges::any_of(policy_.exclusions, excludes) ||
                   (stored != journal_.entries().end() && Journal::is_settled(stored->second));
        });
        return tests_of_other_parts(open, policy_.part, *driver_);
    }

    /// Starts the runner again after each test that hangs.
    Round run_to_end(Selection selection) {
        if (is_part()) selection.left_out = tests_left_to_others();
        const bool can_go_on = can_.leaves_out && (listing_ || !can_.needs_listing);
        Names hung;
        while (true) {
            for (const auto& [test, entry] : journal_.entries()) selection.left_out.insert(test);
            Round round = run_once(selection, true);
            bool is_stuck = !can_go_on;
            for (const std::string& test : round.hung) is_stuck = !hung.insert(test).second || is_stuck;
            if (round.hung.empty() || is_stuck) return round;
        }
    }

    Results end_part(const Round& round) {
        if (round.was_stopped) throw Error::failure(label_of(suite_) + " " + round.report.broken);
        Report own = round.report;
        record(own);
        // The run of the whole suite will then repeat these tests, and see for itself.
        if (own.taints_results) journal_.forget([](const Case&) { return true; });
        journal_.settle(own.taints_results ? "" : own.broken);
        return std::move(results_);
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
        if (!list_(command, {}).exit.ok()) results_.names_known = false;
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

    void count(const Case& test, Progress& progress) const {
        ++progress.done;
        if (has_failed(test) && !known_failure_of(test.name, policy_, *driver_)) ++progress.failed;
    }

    /// A new folder each time, so that an old report is never taken for this run's. One that `stores` its results
    /// leaves the folder there if it is interrupted.
    Round run_once(Selection selection, bool stores) {
        std::optional<TemporaryDirectory> temporary;
        std::string folder = stores ? journal_.run_folder() : "";
        if (folder.empty()) folder = temporary.emplace(scratch_).path();
        make_directories(folder);
        selection.time_limit_seconds = policy_.time_limit_seconds;
        driver_->prepare(selection, folder);

        Progress progress;
        for (const auto& [name, entry] : journal_.entries()) {
            if (!is_part() || journal_.is_own(entry)) count(entry.test, progress);
        }
        const std::size_t done_before = progress.done;
        const std::size_t listed = can_.needs_listing ? selection.remaining().size() : 0;
        std::optional<Progress> shown;
        const auto store = [&](const Case& test) {
            if (!stores) return;
            if (!journal_.entries().contains(test.name)) count(test, progress);
            journal_.add(test);
        };
        std::optional<Monitor> monitor;
        const auto looked = [&] {
            if (!stores) return;
            journal_.sync();
            if (const std::size_t all = monitor->expected().value_or(listed); all > 0)
                progress.left = all - std::min(all, progress.done - done_before);
            if (policy_.show_progress && shown != progress && (progress.done > 0 || progress.left))
                policy_.show_progress(shown.emplace(progress));
        };
        monitor.emplace(*driver_, selection, folder, watched_seconds(), Monitor::Sinks{store, looked});
        const ShellResult result = run_(driver_->command(selection, folder), monitor->watch());
        monitor->look();

        Round round = read_round(folder, result, *monitor);
        if (stores && !round.was_stopped) {
            Names reported;
            for (const Case& test : round.report.cases) {
                journal_.add(test);
                reported.insert(test.name);
            }
            // The follower has taken something else for a result.
            journal_.forget([&](const Case& test) {
                return monitor->cases().contains(test.name) && !reported.contains(test.name);
            });
        }
        if (stores) journal_.sync();
        if (!temporary) remove_tree(folder);
        return round;
    }

    Round read_round(const std::string& folder, const ShellResult& result, const Monitor& monitor) const {
        Round round{.hung = monitor.hung()};
        Report& report = round.report;
        if (!round.hung.empty()) {
            report.broken = "cannot go on without " + join(round.hung, ", ") + ", which hangs";
        } else if (const auto error = catch_error([&] { report = driver_->read_report(folder, result); })) {
            const bool is_limit = error->status == ExitStatus::bad_input;
            report.broken = is_limit ? "reported " + error->message : "wrote damaged results (" + error->message + ")";
        }
        keep_worst_of_each(report.cases);

        const Exit& exit = result.exit;
        const bool was_killed = exit.timed_out || exit.code > 128;
        const bool is_explained = exit.ok() || report.found_none || (all_are_excluded_ && !was_killed) ||
                                  (!was_killed && std::ranges::any_of(report.cases, has_failed));
        if (report.broken.empty() && !is_explained) {
            report.broken = "failed outside its tests";
            report.taints_results = true;
        }
        if (!report.broken.empty() && round.hung.empty()) report.broken += " and " + exit.describe();
        round.was_stopped =
            can_.leaves_out && round.hung.empty() && !report.broken.empty() && exit.code == 128 + SIGTERM;

        std::map<std::string, Case> followed = monitor.cases();
        for (Case& test : report.cases) {
            if (const auto same = followed.extract(test.name); same && test.seconds == 0)
                test.seconds = same.mapped().seconds;
        }
        for (auto& [name, test] : followed) {
            if (!report.broken.empty() && report.cases.size() < max_cases) report.cases.push_back(std::move(test));
        }
        return round;
    }

    /// In batches that fit a command line. If one crashes, its other tests still get their turn.
    std::map<std::string, Status> run_alone(const Strings& tests) {
        constexpr std::size_t batch_size = 50;
        std::map<std::string, Status> outcomes;
        const auto run_batch = [&](const Strings& batch) {
            const Report report = run_once({.listing = listing_ ? &*listing_ : nullptr, .only = batch}, false).report;
            for (const Case& test : report.cases) outcomes[test.name] = test.status;
            return report.broken.empty();
        };
        if (!can_.selects) {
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

    void retry() {
        Strings failed;
        for (const auto& [name, entry] : journal_.entries()) {
            if (has_failed(entry.test) && !known_failure_of(name, policy_, *driver_)) failed.push_back(name);
        }
        const auto outcomes = run_alone(failed);
        for (const std::string& name : failed) {
            const auto again = outcomes.find(name);
            if (again == outcomes.end() || (again->second != Status::passed && again->second != Status::flaky))
                continue;
            Case test = journal_.entries().at(name).test;
            test.status = Status::flaky;
            journal_.add(test);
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

    /// The report gets the results of all runs; that of a part, only its own.
    void record(Report& report) {
        std::vector<RanOn> ran_on;
        for (const Site& site : journal_.sites()) ran_on.push_back({site});
        report.cases.clear();
        for (const auto& [name, entry] : journal_.entries()) {
            if (is_part() && !journal_.is_own(entry)) continue;
            report.cases.push_back(entry.test);
            ran_on[entry.site].tests.push_back(name);
            ++ran_on[entry.site].count;
        }
        judge(suite_, report, policy_, *driver_, results_);
        std::erase_if(ran_on, [](const RanOn& ran) { return ran.tests.empty() || ran.site.node.empty(); });
        std::ranges::sort(ran_on, {}, [](const RanOn& ran) {
            return std::tuple(ran.site.part.size(), ran.site.part, ran.site.node);
        });
        results_.suites.back().ran_on = std::move(ran_on);
    }

    const Suite& suite_;
    const Policy& policy_;
    std::string scratch_;
    const RunShell& run_;
    const RunShell& list_;
    std::unique_ptr<Driver> driver_;
    Abilities can_;
    Journal journal_;
    std::optional<Listing> listing_;
    Results results_;
    bool listing_has_failed_ = false;
    bool all_are_excluded_ = false;                        ///< then a runner may fail for having nothing to run
    std::set<std::pair<std::string, std::string>> noted_;  ///< test and rule
};

}  // namespace

Error too_many_cases() {
    return Error::input("more than the limit of " + std::to_string(max_cases) + " tests");
}

Case& Cases::emplace_back(Case test) {
    if (size() == max_cases) throw too_many_cases();
    return vector::emplace_back(std::move(test));
}

Strings Selection::remaining() const {
    Strings names;
    for (const Listed& test : listing ? *listing : Listing()) {
        if (test.is_test && !excludes(test.name) && !left_out.contains(test.name)) names.push_back(test.name);
    }
    return names;
}

std::string Progress::text() const {
    return counted(done, "test") + " done, " + std::to_string(failed) + " failed" +
           (left ? ", " + std::to_string(*left) + " left" : "");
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

bool selects_tests(const Suite& suite) {
    const auto driver = driver_for(suite);
    return driver && driver->abilities().selects;
}

bool can_split(const Suite& suite) {
    const auto driver = driver_for(suite);
    return driver && driver->abilities().splits;
}

Results run_suite(const Suite& suite, const Policy& policy, const std::string& scratch, const RunShell& run,
                  const RunShell& list) {
    if (suite.runner == Runner::plain) return run_plain(suite, policy, run);
    make_directories(scratch);
    return SuiteRun(suite, policy, absolute_path(scratch), run, list ? list : run).run();
}

}  // namespace blocksmith::suites
