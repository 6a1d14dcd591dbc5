#pragma once

#include "system/finding.hpp"

#include <map>

namespace blocksmith::suites {

/// From best to worst: where a test is reported twice, the worse counts.
enum class Status { skipped, passed, flaky, failed };
BLOCKSMITH_ENUM(Status, skipped, passed, flaky, failed)

/// Tests that are left out, or that are known to fail.
struct Exclusion {
    std::string test;  ///< as the runner names it; `*` stands for any text
    std::string why;
    std::string rule;  ///< its id, or "recipe"
    BLOCKSMITH_FIELDS(test, why, rule)

    bool operator==(const Exclusion&) const = default;
};
using Exclusions = std::vector<Exclusion>;

/// The detail of a test that was ended at its time limit.
inline constexpr const char* timed_out = "timed out";
/// Reports leave out the time of a quicker test.
inline constexpr double least_reported_seconds = 0.1;

/// Where tests have run.
struct Site {
    std::string node;
    std::string hardware;  ///< its processor and GPUs
    std::string part;      ///< "2/3"
    BLOCKSMITH_FIELDS(node, hardware, sparse(part))

    bool operator==(const Site&) const = default;
    /// "part 2/3 on gpu07: x86_64, icelake, 4 x NVIDIA A100"
    std::string text() const;
};

struct RanOn {
    Site site;
    Strings tests;
    std::size_t count = 0;  ///< a shortened report names fewer
    BLOCKSMITH_FIELDS(flat(site), count, tests)
};

struct SuiteResult {
    std::string name;
    std::string runner;
    Strings passed;
    std::map<std::string, double> seconds;  ///< by test
    std::vector<RanOn> ran_on;              ///< a report leaves it out if its own host says as much
    BLOCKSMITH_FIELDS(name, runner, passed, sparse(seconds), sparse(ran_on))
};

struct FailedTest {
    std::string test;
    std::string suite;
    std::string detail;    ///< one line
    std::string known_by;  ///< the rule that names it as known to fail
    BLOCKSMITH_FIELDS(test, suite, sparse(detail), sparse(known_by))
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
    std::vector<FailedTest> failed;  ///< the allowed and the known failures too
    std::vector<FailedTest> flaky;   ///< failed, then passed
    std::vector<ExcludedTest> excluded;
    std::vector<NotRun> not_run;
    Findings findings;
    /// Why the build must fail, one line a suite, with the names of the failed tests.
    Strings problems;
    std::vector<FailedTest> fixed;  ///< known to fail, but passed; they are among the passed ones too

    std::int64_t charged = 0;  ///< the failures that count against the package's allowance
    Exclusions matched;        ///< the exclusions and known failures that matched a test
    bool names_known = true;   ///< false if a suite's tests could not be listed, so that no exclusion is surely stale

    bool ok() const { return problems.empty(); }
    std::size_t passed() const;
    /// The failures that no rule names as known.
    std::size_t unexpected() const;
    void merge(const Results& other);

    /// The "tests" of a report: BLOCKSMITH_FIELDS, but with a count that is only written.
    template <class Visitor>
    void visit_fields(Visitor& visitor) {
        std::size_t count = passed();
        static const fields::FieldKeys keys("passed, failed, flaky, suites, excluded, not_run, problems, fixed");
        visitor(keys, count, failed, flaky, suites, excluded, not_run, problems, fields::sparse(fixed));
    }
};

/// What can be said only after a package's last suite: a warning for each exclusion that matched no test, and a note
/// for each rule whose excluded tests were all run and passed.
Findings review_exclusions(const Results& results, const Exclusions& exclusions);
/// Likewise: a warning for each known failure that matched no test, and a note for each rule with tests that passed.
Findings review_known_failures(const Results& results, const Exclusions& known_failures);

/// "12 passed, 1 failed, 2 excluded"; empty if there was no suite.
std::string summary_line(const Results& results);
/// For the console, one line for each test that failed, was flaky, fixed or excluded, for each suite not run, and for
/// each place that tests ran in.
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
