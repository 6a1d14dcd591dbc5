#include "suites/printed.hpp"
#include "suites/report_files.hpp"
#include "suites/shell_call.hpp"
#include "system/pattern.hpp"

namespace blocksmith::suites {
namespace {

// Without -k, make would not go on to the folders after a failed test.
std::string keeping_on(const std::string& command) {
    const Strings programs{"make", "gmake"};
    ShellCall call(command, programs);
    if (call.find_program(programs)) call.add({"-k", "-w"});
    return call.text();
}

/// Follows the output of `make check`. A test is named with its folder under the first that make entered.
class CheckOutput {
public:
    void read(const std::string& line) {
        static const Pattern moves(R"(^\S*make(?:\[\d+\])?: (Entering|Leaving) directory [`'](.*)'$)");
        static const Pattern result(R"(^(PASS|FAIL|SKIP|XFAIL|XPASS|ERROR): (\S+)( - .*| \d+( .*)?)?$)");
        static const Pattern error(R"(^\S*make(?:\[\d+\])?: \*\*\* (?:\[(?:.*: )?(.*?)\] )?)");
        if (const auto moved = moves.search(line)) {
            enter((*moved)[1] == "Entering", (*moved)[2]);
        } else if (starts_with(line, ".. contents::") || starts_with(line, "Testsuite summary for ")) {
            is_in_summary_ = true;
        } else if (const auto test = result.search(line); test && !is_in_summary_) {
            add((*test)[1], (*test)[2]);
        } else if (const auto failed = error.search(line); failed && !is_about_tests((*failed)[1])) {
            if (report.broken.empty()) report.broken = "could not build or run all its tests (" + one_line(line) + ")";
        }
    }

    Report report;

private:
    static bool is_about_tests(const std::string& target) {
        return contains(Strings{"test-suite.log", "check-TESTS", "check-am", "check-recursive", "check"}, target);
    }

    void enter(bool enters, const std::string& folder) {
        is_in_summary_ = false;
        if (enters) folders_.push_back(folder);
        if (!enters && !folders_.empty()) folders_.pop_back();
    }

    void add(const std::string& outcome, std::string name) {
        if (!folders_.empty() && starts_with(folders_.back(), folders_.front() + "/"))
            name = folders_.back().substr(folders_.front().size() + 1) + "/" + name;
        if (outcome == "PASS") {
            report.cases.push_back({name});
        } else if (outcome == "SKIP" || outcome == "XFAIL") {
            report.cases.push_back({name, Status::skipped, outcome == "SKIP" ? "skipped" : "expected to fail"});
        } else {
            report.cases.push_back({name, Status::failed, outcome == "XPASS" ? "it was expected to fail" : outcome});
        }
    }

    Strings folders_;
    bool is_in_summary_ = false;  ///< with VERBOSE, it repeats the logs of the failed tests
};

Report read_automake_output(const std::string& file, const Exit& /*exit*/) {
    CheckOutput output;
    read_lines(file, [&](const std::string& line) { output.read(line); });
    return output.report;
}

}  // namespace

std::unique_ptr<Driver> automake_driver(const Suite& suite) {
    return std::make_unique<PrintingDriver>(keeping_on(suite.command), read_automake_output);
}

}  // namespace blocksmith::suites
