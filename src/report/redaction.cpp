#include "report/report.hpp"

#include <utility>

namespace blocksmith::report {
namespace {

/// It is given texts only, and no word of the format: a password may well be "failed".
struct Cleaner {
    const Redactor& redactor;

    template <class... Texts>
    void operator()(Texts&... texts) const {
        ((texts = redactor.redact(texts)), ...);
    }
};

/// All but the tests that passed.
void redact_remarks(BuildResult& build, Redactor redactor) {
    for (const std::string* name : {&build.module, &build.name, &build.version, &build.file, &build.log}) {
        if (Redactor().redact(*name) == *name) redactor.add_public(*name);
    }
    const Cleaner clean{redactor};
    clean(build.module, build.file, build.why, build.log, build.name, build.version, build.comparison.why);
    if (build.error) {
        clean(build.error->message, build.error->suggestion);
        for (std::string& line : build.error->context) clean(line);
    }
    suites::Results& tests = build.tests;
    for (suites::FailedTest& test : tests.failed) clean(test.test, test.suite, test.detail, test.known_by);
    for (suites::FailedTest& test : tests.fixed) clean(test.test, test.suite, test.known_by);
    for (suites::FailedTest& test : tests.flaky) clean(test.test, test.suite, test.detail);
    for (suites::ExcludedTest& test : tests.excluded) clean(test.test, test.why, test.rule);
    for (suites::NotRun& item : tests.not_run) clean(item.test, item.suite, item.why);
    for (std::string& problem : tests.problems) clean(problem);
    for (TestVerdict& test : build.comparison.tests) clean(test.test);
    for (std::string& edit : build.hooks) clean(edit);
    for (suites::Probe& probe : build.probes) clean(probe.name, probe.detail);
    if (!build.needs) return;
    clean(build.needs->compiled_for);
    for (needs::SystemLibrary& library : build.needs->libraries) {
        clean(library.name, library.provider);
        for (std::string& file : library.files) clean(file);
    }
}

}  // namespace

Report redacted(const Report& report, const Redactor& redactor) {
    Report result = report;
    const Cleaner clean{redactor};
    for (Entry& entry : result.settings) clean(entry.value);
    for (Entry& entry : result.environment) clean(entry.value);
    for (Change& change : result.changes) clean(change.repo);
    for (std::string& note : result.host.notes) clean(note);
    for (host::UnavailableGpu& gpu : result.host.unavailable_gpus) clean(gpu.cause);
    for (BuildResult& build : result.builds) {
        redact_remarks(build, redactor);
        for (suites::SuiteResult& suite : build.tests.suites) {
            clean(suite.name);
            for (std::string& name : suite.passed) clean(name);
            for (const auto& [name, seconds] : std::exchange(suite.seconds, {}))
                suite.seconds[redactor.redact(name)] = seconds;
            for (suites::RanOn& ran : suite.ran_on) {
                for (std::string& name : ran.tests) clean(name);
            }
        }
    }
    return result;
}

void redact_failures(Report& report, const Redactor& redactor) {
    for (BuildResult& build : report.builds) {
        if (build.error || !build.why.empty() || !suites::detail_lines(build.tests).empty())
            redact_remarks(build, redactor);
    }
}

}  // namespace blocksmith::report
