#include "suites/driver.hpp"
#include "suites/report_files.hpp"
#include "suites/shell_call.hpp"

#include <blocksmith/json.hpp>

#include <set>

namespace blocksmith::suites {
namespace {

const Strings pytest_programs{"pytest", "py.test", "pytest-3", "py.test-3"};

constexpr std::string_view plugin_source =
#include "pytest_plugin.inc"
    ;

enum PytestExit { interrupted = 2, usage_error = 4, no_tests = 5 };

/// A line that the plugin writes. An event is started, excluded, finished, or an outcome in pytest's words.
struct PytestLine {
    std::string event, test, detail;
    BLOCKSMITH_FIELDS(event, test, detail)
};

class PytestDriver final : public Driver {
public:
    explicit PytestDriver(const Suite& suite) : call_(suite.command, pytest_programs) {}

    /// As in the plugin: a folder, file, class or function stands for the tests in it.
    bool matches(const std::string& pattern, const std::string& test) const override {
        for (const char* below : {"", "::*", "[*", "/*"})
            if (matches_wildcard(pattern + below, test)) return true;
        return false;
    }

    void prepare(const std::string& folder) const override {
        write_file(folder + "/blocksmith_pytest.py", plugin_source);
    }

    std::string command(const Selection& selection, const std::string& folder) const override {
        ShellCall call = call_;
        Strings arguments;
        for (const std::string& pattern : selection.excluded) arguments.push_back("--blocksmith-exclude=" + pattern);
        for (const std::string& test : selection.only) arguments.push_back("--blocksmith-only=" + test);
        if (!folder.empty()) {
            arguments.push_back("--blocksmith-results=" + folder + "/pytest.jsonl");
            call.extend_variable("PYTHONPATH", ":", folder);
        }
        if (arguments.empty()) return call.text();
        arguments.insert(arguments.begin(), {"-p", "blocksmith_pytest"});
        if (call.find_program(pytest_programs)) {
            call.add(arguments);
        } else {
            // Second best, since tests that start pytest themselves inherit it.
            for (std::string& argument : arguments) argument = shell_quote(argument);
            call.extend_variable("PYTEST_ADDOPTS", " ", join(arguments, " "));
        }
        return call.text();
    }

    Report read_report(const std::string& folder, const ShellResult& result) const override {
        Report report{.broken = "wrote no results", .found_none = result.exit.code == no_tests};
        std::string running;
        std::set<std::string> unanswered;
        read_lines(folder + "/pytest.jsonl", [&](const std::string& line) {
            const auto [event, test, whole_detail] = decode<PytestLine>(parse_json(line));
            const std::string detail = one_line(whole_detail);
            running = event == "started" ? test : "";
            if (event == "started") unanswered.insert(test);
            if (event != "started") unanswered.erase(test);
            if (event == "finished")
                report.broken = detail.empty() ? "" : "stopped early (" + detail + ")";
            else if (event == "excluded")
                report.left_out.push_back(test);
            else if (event == "started")
                report.broken = "ended before its last test";
            else
                report.cases.push_back({test, status_of(event), detail});
        });
        if (!running.empty()) report.cases.push_back({running, Status::failed, "it ended the program"});
        for (const std::string& test : report.broken.empty() ? unanswered : std::set<std::string>())
            report.cases.push_back({test, Status::failed, "it gave no result"});
        if (report.broken.empty() && result.exit.code >= interrupted && result.exit.code <= usage_error)
            report.broken = "could not collect or run all its tests";
        return report;
    }

private:
    static Status status_of(const std::string& outcome) {
        if (outcome == "rerun") return Status::flaky;  // from pytest-rerunfailures; a last failure outweighs it
        return outcome == "passed" ? Status::passed : outcome == "failed" ? Status::failed : Status::skipped;
    }

    ShellCall call_;
};

}  // namespace

std::unique_ptr<Driver> pytest_driver(const Suite& suite) {
    return std::make_unique<PytestDriver>(suite);
}

}  // namespace blocksmith::suites
