#include "suites/suite_run.hpp"

#include "suites/judging.hpp"
#include "suites/parts.hpp"
#include "suites/result_log.hpp"
#include "suites/round.hpp"
#include "system/lists.hpp"
#include "system/wording.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace blocksmith::suites {
namespace {

class SuiteRun {
public:
    SuiteRun(const Suite& suite, const Driver& driver, const Policy& policy, std::string scratch, const RunShell& run,
             const RunShell& list)
        : suite_(suite),
          policy_(policy),
          scratch_(std::move(scratch)),
          run_(run),
          list_(list),
          driver_(driver),
          can_(driver_.abilities()),
          result_log_(can_.leaves_out ? policy.keeping : Keeping{.site = policy.keeping.site}, policy.part.number,
                      [&](const std::string& folder, const auto& store) {
                          const Selection all;
                          Monitor(driver_, all, folder, 0, {store}).look();
                      }) {}

    Results run() {
        const bool has_results = !result_log_.entries().empty();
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
        const Selection selection{.excluded = patterns_of(has_matched ? results_.matched : policy_.exclusions),
                                  .listing = listing_ ? &*listing_ : nullptr};
        Round round = run_to_end(selection);
        if (has_results && has_missed_the_end(round)) {
            if (policy_.say) policy_.say(label_of(suite_) + " runs again, since it was cut off after its last test");
            result_log_.forget_cut_off();
            round = run_to_end(selection);
        }
        Report& report = round.report;
        for (const std::string& test : report.left_out) note_if_excluded({test});
        // A runner may run an excluded test all the same, as CTest does with a fixture that others need.
        result_log_.forget([&](const Case& test) { return note_if_excluded({test.name}); });
        if (!has_matched && !report.broken.empty()) results_.names_known = false;
        if (is_part()) return end_part(round);

        if (report.broken.empty()) report.broken = join(result_log_.problems(), ", and ");
        if (policy_.retry_failed && report.broken.empty()) retry();
        record(report);
        // A kill among the excluded tests must not leave results that hide what has broken the run.
        const bool is_broken = !report.broken.empty();
        if (is_broken) settle(round);
        if (policy_.run_excluded) run_excluded();
        if (has_matched) match_beyond_filter();
        if (listing_has_failed_) note_patterns();
        if (!is_broken) settle(round);
        return std::move(results_);
    }

private:
    bool is_part() const { return policy_.part.number > 0; }
    /// The time limit, unless the runner keeps it.
    double watched_seconds() const { return can_.limits_time ? 0 : policy_.time_limit_seconds; }

    /// A runner that had no test left to run cannot show what it would have said at its end.
    bool has_missed_the_end(const Round& round) const {
        return can_.shares_process && result_log_.was_cut_off() && !has_run_a_test_ && round.report.broken.empty();
    }

    /// Now that they are reported, the next run may find a failure mended, or have what a skipped test lacked.
    void settle(const Round& round) {
        Names failed;
        for (const auto& [name, entry] : result_log_.entries()) {
            if (has_failed(entry.test)) failed.insert(name);
        }
        result_log_.forget([&](const Case& test) {
            // A file that has failed outside its tests may do so only after them.
            const bool is_open = has_failed(test) || failed.contains(driver_.listed_name(test.name)) ||
                                 test.status == Status::skipped || round.unconfirmed.contains(test.name);
            return !round.was_stopped && (is_open || round.report.taints_results);
        });
        result_log_.settle();
    }

    void list_tests(bool for_exclusions) {
        const TemporaryDirectory folder(scratch_);
        const std::string file = folder / "tests";
        const std::string command = is_part() ? driver_.listing_command_for_parts(file) : driver_.listing_command(file);
        if (command.empty()) return;
        driver_.prepare({}, folder.path());
        const Exit exit = list_(command, {}).exit;
        Listing listing = driver_.read_listing(file);
        if (!listing.empty() || (exit.ok() && for_exclusions)) listing_ = std::move(listing);
        if (listing_ || !for_exclusions) return;
        listing_has_failed_ = true;
        results_.names_known = false;
        results_.findings.push_back({Severity::warning, "tests-not-listed",
                                     "listing the tests of " + label_of(suite_) + " " + exit.describe() +
                                         ", so its exclusions were not checked"});
    }

    /// How often the listing has each name. Of two tests with one name, only one may have run.
    std::map<std::string, int> uses_of_names() const {
        std::map<std::string, int> uses;
        for (const Listed& test : listing_.value_or(Listing())) ++uses[test.name];
        return uses;
    }

    /// Does away with the stored results that cannot be relied on.
    void review_stored() {
        if (can_.needs_listing) {
            std::map<std::string, int> uses = uses_of_names();
            // A test can print what looks like another's failure.
            result_log_.forget([&](const Case& test) {
                const int count = uses[driver_.listed_name(test.name)];
                return !listing_ || count > 1 || (count == 0 && has_failed(test));
            });
        }
        if (!policy_.say || is_part()) return;
        policy_.say(label_of(suite_) + (can_.needs_listing && !listing_
                                            ? " runs whole again, since its tests could not be listed"
                                            : " has the results of " + counted(result_log_.entries().size(), "test") +
                                                  " already, and runs only the others"));
    }

    /// Results of other parts come in while this one starts, so they must not bear on the deal.
    Names tests_left_to_others() const {
        Listing open = listing_.value_or(Listing());
        std::erase_if(open, [&](const Listed& test) {
            const auto stored = result_log_.entries().find(test.name);
            const auto excludes = [&](const Exclusion& each) { return driver_.matches(each.test, test.name); };
            return !test.is_test || std::ranges::any_of(policy_.exclusions, excludes) ||
                   (stored != result_log_.entries().end() && ResultLog::is_settled(stored->second));
        });
        return tests_of_other_parts(open, policy_.part, driver_);
    }

    /// Starts the runner again after each test that hangs.
    Round run_to_end(Selection selection) {
        if (is_part()) selection.left_out = tests_left_to_others();
        Names hung;
        while (true) {
            for (const auto& [test, entry] : result_log_.entries()) selection.left_out.insert(test);
            Round round = run_once(selection, true);
            if (round.hung.empty() || !can_.leaves_out) return round;
            if (can_.needs_listing && !listing_) list_tests(false);
            bool is_stuck = can_.needs_listing && !listing_;
            for (const std::string& test : round.hung) is_stuck = !hung.insert(test).second || is_stuck;
            if (is_stuck) return round;
            selection.listing = listing_ ? &*listing_ : nullptr;
            std::map<std::string, int> uses = uses_of_names();
            result_log_.forget([&](const Case& test) {
                return round.unconfirmed.contains(test.name) || test.trust == Trust::doubted ||
                       (uses[test.name] > 1 && !has_failed(test));
            });
        }
    }

    Results end_part(const Round& round) {
        if (round.was_stopped) throw Error::failure(label_of(suite_) + " " + round.report.broken);
        Report own = round.report;
        record(own);
        // The run of the whole suite will then repeat these tests, and see for itself.
        result_log_.forget(
            [&](const Case& test) { return own.taints_results || round.unconfirmed.contains(test.name); });
        result_log_.settle(own.taints_results ? "" : own.broken);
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
        const std::string command = driver_.unfiltered_listing_command(folder / "tests");
        if (command.empty()) return;
        if (!list_(command, {}).exit.ok()) results_.names_known = false;
        const Listing all = driver_.read_listing(folder / "tests");
        for (const Exclusion& exclusion : unmatched) {
            const auto matches = [&](const Listed& test) { return driver_.matches(exclusion.test, test.name); };
            if (std::ranges::any_of(all, matches)) results_.matched.push_back(exclusion);
        }
    }

    bool note_if_excluded(const Listed& target) {
        bool is_excluded = false;
        for (const Exclusion& exclusion : policy_.exclusions) {
            if (!driver_.matches(exclusion.test, target.name)) continue;
            is_excluded = true;
            add_once(results_.matched, exclusion);
            if (target.is_test && noted_.emplace(target.name, exclusion.rule).second)
                results_.excluded.push_back({target.name, exclusion.why, exclusion.rule});
        }
        return is_excluded;
    }

    void count(const Case& test, Progress& progress) const {
        ++progress.done;
        if (has_failed(test) && !known_failure_of(test.name, policy_, driver_)) ++progress.failed;
    }

    /// A new folder each time, so that an old report is never taken for this run's. One that `stores` its results
    /// leaves the folder there if it is interrupted.
    Round run_once(Selection selection, bool stores) {
        std::optional<TemporaryDirectory> temporary;
        std::string folder = stores ? result_log_.run_folder() : "";
        if (folder.empty()) folder = temporary.emplace(scratch_).path();
        make_directories(folder);
        selection.time_limit_seconds = policy_.time_limit_seconds;
        driver_.prepare(selection, folder);

        Progress progress;
        for (const auto& [name, entry] : result_log_.entries()) {
            if (!is_part() || result_log_.is_own(entry)) count(entry.test, progress);
        }
        const std::size_t done_before = progress.done;
        const std::size_t listed = can_.needs_listing ? selection.remaining().size() : 0;
        std::optional<Progress> shown;
        const auto store = [&](const Case& test) {
            if (!stores) return;
            if (!result_log_.entries().contains(test.name)) count(test, progress);
            result_log_.add(test);
        };
        std::optional<Monitor> monitor;
        const auto looked = [&] {
            if (!stores) return;
            result_log_.sync();
            if (const std::size_t all = monitor->expected().value_or(listed); all > 0)
                progress.left = all - std::min(all, progress.done - done_before);
            progress.files_left = monitor->files_left();
            if (policy_.show_progress && shown != progress && progress != Progress())
                policy_.show_progress(shown.emplace(progress));
        };
        monitor.emplace(driver_, selection, folder, watched_seconds(), Monitor::Sinks{store, looked});
        const ShellResult result = run_(driver_.command(selection, folder), monitor->watch());
        monitor->look();

        Round round = read_round(driver_, folder, result, *monitor, all_are_excluded_);
        for (const Case& test : round.report.cases) has_run_a_test_ = has_run_a_test_ || test.status != Status::skipped;
        if (stores && !round.was_stopped) {
            for (const Case& test : round.report.cases) result_log_.add(test);
            for (const std::string& test : round.unreported) result_log_.forget(test);
        }
        if (stores) result_log_.sync();
        if (!temporary) remove_tree(folder);
        if (!temporary && round.was_stopped) make_directories(folder);  // tells the next run of it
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
        for (const auto& [name, entry] : result_log_.entries()) {
            if (has_failed(entry.test) && !known_failure_of(name, policy_, driver_)) failed.push_back(name);
        }
        const auto outcomes = run_alone(failed);
        for (const std::string& name : failed) {
            const auto again = outcomes.find(name);
            if (again == outcomes.end() || (again->second != Status::passed && again->second != Status::flaky))
                continue;
            Case test = result_log_.entries().at(name).test;
            test.status = Status::flaky;
            result_log_.add(test);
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
        for (const Site& site : result_log_.sites()) ran_on.push_back({site});
        report.cases.clear();
        for (const auto& [name, entry] : result_log_.entries()) {
            if (is_part() && !result_log_.is_own(entry)) continue;
            report.cases.push_back(entry.test);
            ran_on[entry.site].tests.push_back(name);
            ++ran_on[entry.site].count;
        }
        judge(suite_, report, policy_, driver_, results_);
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
    const Driver& driver_;
    Abilities can_;
    ResultLog result_log_;
    std::optional<Listing> listing_;
    Results results_;
    bool listing_has_failed_ = false;
    bool has_run_a_test_ = false;
    bool all_are_excluded_ = false;                        ///< then a runner may fail for having nothing to run
    std::set<std::pair<std::string, std::string>> noted_;  ///< test and rule
};

}  // namespace

Strings patterns_of(const Exclusions& exclusions) {
    Strings patterns;
    for (const Exclusion& exclusion : exclusions) add_once(patterns, exclusion.test);
    return patterns;
}

Results run_by_name(const Suite& suite, const Driver& driver, const Policy& policy, const std::string& scratch,
                    const RunShell& run, const RunShell& list) {
    return SuiteRun(suite, driver, policy, scratch, run, list).run();
}

}  // namespace blocksmith::suites
