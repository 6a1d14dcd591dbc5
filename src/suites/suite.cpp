#include "suites/judging.hpp"
#include "suites/printed.hpp"
#include "suites/suite_run.hpp"
#include "system/wording.hpp"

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
           (left ? ", " + std::to_string(*left) + " left" : "") +
           (files_left ? ", " + counted(*files_left, "file") + " left" : "");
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
    return run_by_name(suite, *driver_for(suite), policy, absolute_path(scratch), run, list ? list : run);
}

}  // namespace blocksmith::suites
