#pragma once

#include "suites/results.hpp"
#include "system/process.hpp"

// Runs a package's tests under their own runner, and reads the results by name.

namespace blocksmith::suites {

enum class Runner {
    plain,
    ctest,
    bazel,
    pytest,
    pytorch,
    googletest,
    automake,
    blas,
    lapack,
    tap,
    cargo,
    go,
    lit,
    dejagnu,
    fftw,
    hpl,
    testcode
};
BLOCKSMITH_ENUM(Runner, plain, ctest, bazel, pytest, pytorch, googletest, automake, blas, lapack, tap, cargo, go, lit,
                dejagnu, fftw, hpl, testcode)

/// Throws an input error for an unknown name.
Runner runner_from_text(std::string_view name);

struct Suite {
    std::string name;
    Runner runner = Runner::plain;
    /// Shell text. Our options go to the part of it that calls the runner: "cd x && ctest -j 2 | tee log".
    /// CTest may also be called through the target `test` of make or ninja.
    /// GoogleTest is one program. Bazel is "bazel STARTUP-OPTIONS test OPTIONS".
    std::string command;
    /// Bazel's target patterns, unless they follow a `--` in the command.
    Strings targets;
    /// For Bazel: "bazel STARTUP-OPTIONS query OPTIONS". If empty, it is made from the command.
    std::string query_command;
};

/// What a recipe's own parameters let fail in one suite, before the package's allowance is touched.
struct Allowances {
    std::int64_t numerical = 0;  ///< results beyond a threshold, which only LAPACK tells apart
    std::int64_t other = 0;      ///< negative for any number
    std::int64_t crashes = 0;    ///< the same for the failures that `other` does not cover
};

/// Where results are stored as they come. A test that has one there does not run again.
struct Keeping {
    std::string directory;  ///< for this suite of this build alone; empty: nowhere
    Site site;              ///< of this run
    std::function<std::string(const std::string&)> redact;
};

/// A share of a suite. It stores its results, and the run of the whole suite judges them.
struct Part {
    int number = 0;  ///< from 1; 0 for the whole
    int count = 1;
    std::map<std::string, double> earlier_seconds;  ///< by test
};

struct Progress {
    std::size_t done = 0;
    std::size_t failed = 0;                 ///< among those, and not known to fail
    std::optional<std::size_t> left;        ///< if the runner tells
    std::optional<std::size_t> files_left;  ///< if it tells only that

    bool operator==(const Progress&) const = default;
    /// "120 tests done, 2 failed, 380 left"
    std::string text() const;
};

struct Policy {
    Exclusions exclusions;
    /// With several suites, pass what the earlier ones have left of the allowance.
    int allowed_failures = 0;
    bool retry_failed = false;
    bool run_excluded = false;
    Allowances own;
    Exclusions known_failures;
    double time_limit_seconds = 0;  ///< for each test; 0: none
    Keeping keeping;
    Part part;
    std::function<void(const Progress&)> show_progress;
    std::function<void(const std::string&)> say;
};

struct ShellResult {
    Exit exit;
    std::string output;  ///< its end is enough
};

/// For a command while it runs. Either may be empty.
struct Watch {
    OutputSink hear;
    std::function<bool()> is_overdue;  ///< as in Command
};

/// Runs shell text in the suite's folder and environment, and logs it. The text sets all further variables itself.
using RunShell = std::function<ShellResult(const std::string& command, const Watch& watch)>;

/// The command with its exclusions, less the options that only direct the results to a file.
std::string shown_command(const Suite& suite, const Exclusions& exclusions);

/// An error for each exclusion if the suite is a plain command. Where a package has other suites that take them, give
/// the plain one none.
Findings inapplicable_exclusions(const Suite& suite, const Exclusions& exclusions);

/// Whether it can run some tests without the others.
bool selects_tests(const Suite& suite);
/// Whether parts of it can run at the same time.
bool can_split(const Suite& suite);

/// Failing tests are in the result, never thrown: see Results::ok(). `scratch` is a folder for the runner's reports,
/// which the commands must be able to write to; several suites may share it. The commands that only list tests go to
/// `list`, if there is one: their failure is never why a suite fails.
Results run_suite(const Suite& suite, const Policy& policy, const std::string& scratch, const RunShell& run,
                  const RunShell& list = {});

}  // namespace blocksmith::suites
