#pragma once

#include "needs/needs.hpp"
#include "suites/results.hpp"

namespace blocksmith::report {

enum class Status { success, failed, skipped };
BLOCKSMITH_ENUM(Status, success, failed, skipped)

/// What was done in place of a whole build of our own. One that was stopped counts as skipped.
enum class Outcome { whole, stopped, extended, module_written, checked, by_easybuild, restored };
BLOCKSMITH_ENUM(Outcome, whole, stopped, extended, "module written", checked, "installed by EasyBuild", restored)

/// What the base commit says about a failure.
enum class Verdict { not_compared, regression, already_failing, flaky, undecided };
BLOCKSMITH_ENUM(Verdict, "", regression, "already-failing", flaky, undecided)

struct TestVerdict {
    std::string test;
    Verdict verdict = Verdict::not_compared;
    BLOCKSMITH_FIELDS(test, verdict)
};

struct Comparison {
    Verdict verdict = Verdict::not_compared;  ///< of the build: the gravest of its failures
    std::string why;
    std::vector<TestVerdict> tests;
    BLOCKSMITH_FIELDS(verdict, why, tests)

    Verdict verdict_on(std::string_view test) const;
};

/// How one package's build ended: what a worker returns, and what summaries, reports and jobs tell.
struct BuildResult {
    std::string module;
    std::string file;  ///< its recipe
    Status status = Status::skipped;
    Outcome outcome = Outcome::whole;
    std::string why;   ///< it was skipped, or needed no build after all
    std::string step;  ///< in which it failed
    std::optional<Error> error;
    suites::Results tests;
    std::vector<suites::Probe> probes;
    std::string log;
    double seconds = 0;
    std::string name;  ///< of the software, and its version; empty if not known
    std::string version;
    Comparison comparison;
    std::size_t unnamed_passes = 0;  ///< tests that a report counts as passed without naming them
    Strings hooks;                   ///< what each function of a hooks.py did
    std::string toolchain;           ///< "foss/2023a" or "system"; empty if it and the versionsuffix are not known
    std::string versionsuffix;
    std::optional<needs::Needs> needs;
    BLOCKSMITH_FIELDS(module, file, status, seconds, tests, probes, sparse(name), sparse(version), sparse(why), outcome,
                      sparse(log), sparse(error), sparse(hooks), sparse(toolchain), sparse(versionsuffix),
                      sparse(needs))
};

/// Whether it did what was asked, which may have been to stop.
bool went_as_asked(const BuildResult& build);
/// For the console: "failed", "stopped" and so on; `whole` for a whole build that succeeded.
std::string verb_for(const BuildResult& build, const std::string& whole = "installed");
/// Whether it failed for another reason than tests that it names.
bool failed_beyond_tests(const BuildResult& build);

/// Judges each failure of `head`, and its flaky tests, by the same recipe's build on the base commit.
Comparison compare_with_base(const BuildResult& head, const BuildResult& base);
/// For a recipe that the change adds, so that there is nothing to compare with.
Comparison without_base(const BuildResult& head);
/// For a build that succeeded: its tests that passed only on a retry. Not compared if there are none.
Comparison of_flaky_tests(const BuildResult& head);

}  // namespace blocksmith::report
