#include "report/escaping.hpp"
#include "report/formats.hpp"

#include <fmt/core.h>

#include <map>

namespace blocksmith::report {
namespace {

struct Counts {
    std::size_t tests = 0;
    std::size_t failures = 0;
    std::size_t skipped = 0;
    double seconds = 0;

    std::string attributes() const {
        return fmt::format(R"(tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3f}")", tests, failures,
                           skipped, seconds);
    }
};

std::string element(const char* name, const std::string& message, const Strings& lines = {}) {
    std::string body;
    for (const std::string& line : lines) body += xml_text(line) + "\n";
    return fmt::format(R"(<{0} message="{1}">{2}</{0}>)", name, xml_text(message), body);
}

std::string property(const char* name, const std::string& value) {
    return fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", name, xml_text(value));
}

/// The cases of one build.
class Suite {
public:
    explicit Suite(const BuildResult& build) : build_(build), counts_{.seconds = build.seconds} {
        for (const suites::SuiteResult& suite : build.tests.suites) {
            for (const suites::RanOn& ran : suite.ran_on) {
                for (const std::string& test : ran.tests) sites_[{suite.name, test}] = &ran.site;
            }
        }
        add_outcome();
        add_tests();
        for (const suites::Probe& probe : build.probes) {
            const std::string message = join_words({enum_name(probe.status), probe.detail});
            switch (probe.status) {
                case suites::ProbeStatus::passed: add("probes", probe.name); break;
                case suites::ProbeStatus::failed: fail("probes", probe.name, message); break;
                case suites::ProbeStatus::not_run: skip("probes", probe.name, message); break;
            }
        }
    }

    const Counts& counts() const { return counts_; }
    const std::string& cases() const { return cases_; }

private:
    void add(const std::string& suite, const std::string& name, std::string inside = {}) {
        ++counts_.tests;
        cases_ += fmt::format(R"(    <testcase classname="{}" name="{}")",
                              xml_text(suite.empty() ? build_.module : build_.module + "." + suite), xml_text(name));
        if (const auto site = sites_.find({suite, name}); site != sites_.end()) {
            inside.insert(0, fmt::format(R"(<properties><property name="ran" value="{}"/></properties>)",
                                         xml_text(site->second->text())));
        }
        cases_ += inside.empty() ? "/>\n" : ">" + inside + "</testcase>\n";
    }
    void fail(const std::string& suite, const std::string& name, const std::string& why, const Strings& lines = {}) {
        ++counts_.failures;
        add(suite, name, element("failure", why, lines));
    }
    void skip(const std::string& suite, const std::string& name, const std::string& why) {
        ++counts_.skipped;
        add(suite, name, element("skipped", why));
    }

    static std::string with_verdict(Verdict verdict, const std::string& message) {
        return verdict == Verdict::not_compared ? message : words_for(verdict) + ": " + message;
    }

    void add_outcome() {
        if (build_.status == Status::success) return add("", "install");
        if (build_.status == Status::skipped) return skip("", "install", build_.why);
        const std::string message = build_.step.empty() ? "failed" : "failed in the step " + build_.step;
        fail("", "install", with_verdict(build_.comparison.verdict, message), error_lines(build_));
    }

    void add_tests() {
        const suites::Results& tests = build_.tests;
        for (const suites::SuiteResult& suite : tests.suites) {
            for (const std::string& name : suite.passed) add(suite.name, name);
        }
        for (const suites::FailedTest& test : tests.failed) {
            const std::string detail = test.detail.empty() ? "failed" : test.detail;
            if (test.known_by.empty()) {
                fail(test.suite, test.test, with_verdict(build_.comparison.verdict_on(test.test), detail));
            } else {
                skip(test.suite, test.test, fmt::format("known to fail by rule {}: {}", test.known_by, detail));
            }
        }
        // Surefire's element for a test that passed on a rerun.
        for (const suites::FailedTest& test : tests.flaky)
            add(test.suite, test.test, element("flakyFailure", test.detail.empty() ? "flaky" : test.detail));
        for (const suites::ExcludedTest& test : tests.excluded)
            skip("excluded", test.test, "excluded by rule " + test.rule + ": " + test.why);
        for (const suites::NotRun& item : tests.not_run)
            skip(item.suite, item.test.empty() ? item.suite : item.test, "not run: " + item.why);
    }

    const BuildResult& build_;
    Counts counts_;
    std::string cases_;
    std::map<std::pair<std::string, std::string>, const suites::Site*> sites_;  ///< by suite and test
};

}  // namespace

std::string to_junit(const Report& report) {
    std::string properties =
        property("host", summary_line(report.host)) + property("host.origin", enum_name(report.host.origin));
    for (const Change& change : report.changes) properties += property("change", words_for(change));
    Counts totals;
    std::string suites;
    for (const BuildResult& build : report.builds) {
        const Suite suite(build);
        const Counts& counts = suite.counts();
        totals = {totals.tests + counts.tests, totals.failures + counts.failures, totals.skipped + counts.skipped,
                  totals.seconds + counts.seconds};
        suites += fmt::format(
            "  <testsuite name=\"{}\" hostname=\"{}\" {}>\n    <properties>\n{}    </properties>\n{}  </testsuite>\n",
            xml_text(build.module), xml_text(report.host.name), counts.attributes(), properties, suite.cases());
    }
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"blocksmith\" {}>\n{}</testsuites>\n",
        totals.attributes(), suites);
}

}  // namespace blocksmith::report
