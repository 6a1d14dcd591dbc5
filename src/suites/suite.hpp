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
    googletest,
    automake,
    blas,
    lapack,
    tap,
    cargo,
    go,
    lit,
    dejagnu,
    fftw
};
BLOCKSMITH_ENUM(Runner, plain, ctest, bazel, pytest, googletest, automake, blas, lapack, tap, cargo, go, lit, dejagnu,
                fftw)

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
};

struct Policy {
    Exclusions exclusions;
    /// With several suites, pass what the earlier ones have left of the allowance.
    int allowed_failures = 0;
    bool retry_failed = false;
    bool run_excluded = false;
    Allowances own;
};

struct ShellResult {
    Exit exit;
    std::string output;  ///< its end is enough
};

/// Runs shell text in the suite's folder and environment, and logs it. The text sets all further variables itself.
using RunShell = std::function<ShellResult(const std::string& command)>;

/// The command with its exclusions, less the options that only direct the results to a file.
std::string shown_command(const Suite& suite, const Exclusions& exclusions);

/// An error for each exclusion if the suite is a plain command. Where a package has other suites that take them, give
/// the plain one none.
Findings inapplicable_exclusions(const Suite& suite, const Exclusions& exclusions);

/// Failing tests are in the result, never thrown: see Results::ok(). `scratch` is a folder for the runner's reports,
/// which the commands must be able to write to; several suites may share it. The commands that only list tests go to
/// `list`, if there is one: their failure is never why a suite fails.
Results run_suite(const Suite& suite, const Policy& policy, const std::string& scratch, const RunShell& run,
                  const RunShell& list = {});

}  // namespace blocksmith::suites
