#include "suites/results.hpp"

#include "system/lists.hpp"
#include "system/wording.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace blocksmith::suites {
namespace {

/// Two suites, such as a CPU and a GPU pass, may exclude the same test. A failure in either counts.
void merge_excluded(std::vector<ExcludedTest>& to, const std::vector<ExcludedTest>& from) {
    std::map<std::pair<std::string, std::string>, std::size_t> places;
    for (std::size_t index = 0; index < to.size(); ++index) places[{to[index].test, to[index].rule}] = index;
    for (const ExcludedTest& excluded : from) {
        const auto place = places.find({excluded.test, excluded.rule});
        if (place == places.end())
            to.push_back(excluded);
        else if (auto& outcome = to[place->second].outcome; !outcome || excluded.outcome == Status::failed)
            outcome = excluded.outcome;
    }
}

std::string in_brackets(const std::string& text) {
    return text.empty() ? "" : " (" + text + ")";
}

// A test may also belong to a suite that was never started.
bool saw_all_tests(const Results& results) {
    return results.names_known && !results.suites.empty() &&
           std::ranges::all_of(results.not_run, [&](const NotRun& item) {
               return std::ranges::count(results.suites, item.suite, &SuiteResult::name) > 0;
           });
}

}  // namespace

std::string Site::text() const {
    return (part.empty() ? "on " : "part " + part + " on ") + node + (hardware.empty() ? "" : ": " + hardware);
}

std::size_t Results::unexpected() const {
    return static_cast<std::size_t>(std::ranges::count(failed, "", &FailedTest::known_by));
}

std::size_t Results::passed() const {
    std::size_t count = 0;
    for (const SuiteResult& suite : suites) count += suite.passed.size();
    return count;
}

void Results::merge(const Results& other) {
    append(suites, other.suites);
    append(failed, other.failed);
    append(flaky, other.flaky);
    append(fixed, other.fixed);
    merge_excluded(excluded, other.excluded);
    append(not_run, other.not_run);
    append(findings, other.findings);
    append(problems, other.problems);
    append(matched, other.matched);
    names_known = names_known && other.names_known;
}

Findings review_exclusions(const Results& results, const Exclusions& exclusions) {
    Findings findings;
    const bool saw_all = saw_all_tests(results);
    for (const Exclusion& exclusion : exclusions) {
        if (!saw_all || contains(results.matched, exclusion)) continue;
        findings.push_back(
            {Severity::warning, "stale-exclusion",
             "the exclusion of '" + exclusion.test + "' (rule " + exclusion.rule + ") is stale: it matches no test"});
    }
    std::map<std::string, bool> all_passed;
    for (const ExcludedTest& excluded : results.excluded)
        all_passed.emplace(excluded.rule, true).first->second &= excluded.outcome == Status::passed;
    for (const auto& [rule, passed] : all_passed) {
        if (!passed) continue;
        findings.push_back(
            {Severity::note, "exclusion-not-needed",
             "the exclusions of rule " + rule + " are no longer needed on this node: their tests passed"});
    }
    return findings;
}

Findings review_known_failures(const Results& results, const Exclusions& known_failures) {
    Findings findings;
    const bool saw_all = saw_all_tests(results);
    for (const Exclusion& known : known_failures) {
        if (!saw_all || contains(results.matched, known)) continue;
        findings.push_back(
            {Severity::warning, "stale-known-failure",
             "the known failure '" + known.test + "' (rule " + known.rule + ") is stale: it matches no test"});
    }
    // One that passes on the CPU may still fail on the GPU.
    std::set<std::string> failed;
    for (const FailedTest& test : results.failed) failed.insert(test.test);
    std::map<std::string, std::set<std::string>> fixed;
    for (const FailedTest& test : results.fixed) {
        if (!failed.contains(test.test)) fixed[test.known_by].insert(test.test);
    }
    for (const auto& [rule, tests] : fixed) {
        findings.push_back({Severity::note, "known-failure-fixed",
                            "rule " + rule + " names " + counted(tests.size(), "test") +
                                " as known to fail that passed here: " + first_few({tests.begin(), tests.end()}, 20)});
    }
    return findings;
}

std::string summary_line(const Results& results) {
    Strings parts;
    const auto add = [&](std::size_t count, const char* what) {
        if (count > 0) parts.push_back(std::to_string(count) + " " + what);
    };
    const auto skipped = static_cast<std::size_t>(
        std::ranges::count_if(results.not_run, [](const NotRun& item) { return !item.test.empty(); }));
    const std::size_t suites_not_run = results.not_run.size() - skipped;
    add(results.passed(), "passed");
    add(results.unexpected(), "failed");
    add(results.failed.size() - results.unexpected(), "known to fail");
    add(results.fixed.size(), "fixed");
    add(results.flaky.size(), "flaky");
    add(results.excluded.size(), "excluded");
    add(skipped, "skipped");
    add(suites_not_run, suites_not_run == 1 ? "suite not run" : "suites not run");
    if (parts.empty() && !results.suites.empty()) return results.ok() ? "passed, with no results by name" : "failed";
    return join(parts, ", ");
}

Strings detail_lines(const Results& results) {
    Strings lines;
    for (const FailedTest& test : results.failed)
        if (test.known_by.empty()) lines.push_back("failed: " + test.test + in_brackets(test.detail));
    for (const FailedTest& test : results.failed) {
        if (test.known_by.empty()) continue;
        lines.push_back("known to fail: " + test.test +
                        in_brackets("rule " + test.known_by + (test.detail.empty() ? "" : ": " + test.detail)));
    }
    for (const FailedTest& test : results.fixed)
        lines.push_back("fixed: " + test.test + in_brackets("rule " + test.known_by));
    for (const FailedTest& test : results.flaky) lines.push_back("flaky: " + test.test + in_brackets(test.detail));
    for (const ExcludedTest& test : results.excluded) {
        lines.push_back("excluded: " + test.test + in_brackets("rule " + test.rule + ": " + test.why) +
                        (test.outcome ? "; it was run and " + enum_name(*test.outcome) : ""));
    }
    for (const NotRun& item : results.not_run)
        if (item.test.empty()) lines.push_back("not run: " + item.suite + in_brackets(item.why));
    for (const SuiteResult& suite : results.suites) {
        for (const RanOn& ran : suite.ran_on)
            lines.push_back("ran: " + counted(ran.count, "test") + " of " + suite.name + ", " + ran.site.text());
    }
    return lines;
}

}  // namespace blocksmith::suites
