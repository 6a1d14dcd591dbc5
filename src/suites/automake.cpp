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

Case case_of(const std::string& name, const std::string& outcome) {
    if (outcome == "PASS") return {name};
    if (outcome == "SKIP") return {name, Status::skipped, "skipped"};
    if (outcome == "XFAIL") return {name, Status::skipped, "expected to fail"};
    return {name, Status::failed, outcome == "XPASS" ? "it was expected to fail" : outcome};
}

/// Follows the output of `make check`. A test is named with its folder under the first that make entered.
Report read_automake_output(const std::string& file, const Exit& /*exit*/) {
    static const Pattern moves(R"(^\S*make(?:\[\d+\])?: (Entering|Leaving) directory [`'](.*)'$)");
    static const Pattern result(R"(^(PASS|FAIL|SKIP|XFAIL|XPASS|ERROR): (\S+)( - .*| \d+( .*)?)?$)");
    static const Pattern error(R"(^\S*make(?:\[\d+\])?: \*\*\* (?:\[(?:.*: )?(.*?)\] )?)");
    const Strings test_targets{"test-suite.log", "check-TESTS", "check-am", "check-recursive", "check"};
    Report report;
    Strings folders;
    bool is_in_summary = false;  // with VERBOSE, it repeats the logs of the failed tests
    read_lines(file, [&](const std::string& line) {
        if (const auto test = result.search(line)) {
            if (is_in_summary) return;
            const bool is_below = !folders.empty() && starts_with(folders.back(), folders.front() + "/");
            const std::string folder = is_below ? folders.back().substr(folders.front().size() + 1) + "/" : "";
            report.cases.push_back(case_of(folder + (*test)[2], (*test)[1]));
        } else if (const auto moved = moves.search(line)) {
            is_in_summary = false;
            if ((*moved)[1] == "Entering") folders.push_back((*moved)[2]);
            if ((*moved)[1] == "Leaving" && !folders.empty()) folders.pop_back();
        } else if (starts_with(line, ".. contents::") || starts_with(line, "Testsuite summary for ")) {
            is_in_summary = true;
        } else if (const auto test = result.search(line); test && !is_in_summary) {
            const bool is_below = !folders.empty() && starts_with(folders.back(), folders.front() + "/");
            const std::string folder = is_below ? folders.back().substr(folders.front().size() + 1) + "/" : "";
            report.cases.push_back(case_of(folder + (*test)[2], (*test)[1]));
        } else if (const auto failed = error.search(line); failed && !contains(test_targets, (*failed)[1])) {
            if (report.broken.empty()) report.broken = "could not build or run all its tests (" + one_line(line) + ")";
        }
    });
    return report;
}

}  // namespace

std::unique_ptr<Driver> automake_driver(const Suite& suite) {
    return std::make_unique<PrintingDriver>(keeping_on(suite.command), read_automake_output);
}

}  // namespace blocksmith::suites
