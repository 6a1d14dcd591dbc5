#pragma once

#include "system/finding.hpp"

namespace blocksmith::suites {

/// From best to worst: where a test is reported twice, the worse counts.
enum class Status { skipped, passed, flaky, failed };
BLOCKSMITH_ENUM(Status, skipped, passed, flaky, failed)

struct Exclusion {
    std::string test;  ///< as the runner names it; `*` stands for any text
    std::string why;
    std::string rule;  ///< its id, or "recipe"
    BLOCKSMITH_FIELDS(test, why, rule)

    bool operator==(const Exclusion&) const = default;
};
using Exclusions = std::vector<Exclusion>;

struct SuiteResult {
    std::string name;
    std::string runner;
    Strings passed;
    BLOCKSMITH_FIELDS(name, runner, passed)
};

struct FailedTest {
    std::string test;
    std::string suite;
    std::string detail;  ///< one line
    BLOCKSMITH_FIELDS(test, suite, sparse(detail))
};

struct ExcludedTest {
    std::string test;  ///< the test's own name, not the pattern
    std::string why;
    std::string rule;
    std::optional<Status> outcome;  ///< passed or failed, if it was run nonetheless
    BLOCKSMITH_FIELDS(test, why, rule, sparse(outcome))
};

struct NotRun {
    std::string suite;
    std::string why;
    std::string test;  ///< empty for the whole suite
    BLOCKSMITH_FIELDS(suite, why, sparse(test))
};

/// Of one suite or, merged, of a package.
struct Results {
    std::vector<SuiteResult> suites;
    std::vector<FailedTest> failed;  ///< the allowed failures too
    std::vector<FailedTest> flaky;   ///< failed, then passed
    std::vector<ExcludedTest> excluded;
    std::vector<NotRun> not_run;
    Findings findings;
    /// Why the build must fail, one line a suite, with the names of the failed tests.
    Strings problems;

    std::int64_t charged = 0;  ///< the failures that count against the package's allowance
    Exclusions matched;        ///< those that matched a test
    bool names_known = true;   ///< false if a suite's tests could not be listed, so that no exclusion is surely stale

    bool ok() const { return problems.empty(); }
    std::size_t passed() const;
    void merge(const Results& other);

    /// The "tests" of a report: BLOCKSMITH_FIELDS, but with a count that is only written.
    template <class Visitor>
    void visit_fields(Visitor& visitor) {
        std::size_t count = passed();
        visitor("passed, failed, flaky, suites, excluded, not_run, problems", count, failed, flaky, suites, excluded,
                not_run, problems);
    }
};

/// What can be said only after a package's last suite: a warning for each exclusion that matched no test, and a note
/// for each rule whose excluded tests were all run and passed.
Findings review_exclusions(const Results& results, const Exclusions& exclusions);

/// "12 passed, 1 failed, 2 excluded"; empty if there was no suite.
std::string summary_line(const Results& results);
/// For the console, one line for each test that failed, was flaky or was excluded and each suite not run.
Strings detail_lines(const Results& results);

enum class ProbeStatus { passed, failed, not_run };
BLOCKSMITH_ENUM(ProbeStatus, passed, failed, "not run")

/// How a check of the finished install on this node has ended.
struct Probe {
    std::string name;
    ProbeStatus status = ProbeStatus::not_run;
    std::string detail;
    BLOCKSMITH_FIELDS(name, status, detail)
};

}  // namespace blocksmith::suites
