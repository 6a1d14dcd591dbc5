#include "suites/following.hpp"
#include "suites/report_files.hpp"
#include "suites/shell_call.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <map>
#include <set>

namespace blocksmith::suites {
namespace {

const Strings pytest_programs{"pytest", "py.test", "pytest-3", "py.test-3"};

constexpr std::string_view plugin_source =
#include "pytest_plugin.inc"
    ;

constexpr const char* cut_short = "ended before its last test";

enum PytestExit { interrupted = 2, usage_error = 4, no_tests = 5 };

/// A line that the plugin writes. An event is collected, listed, excluded, started, ended, finished, or an outcome in
/// pytest's words, of which a test may have several.
struct PytestLine {
    std::string event, test, detail;
    double number = 0;  ///< the tests that are collected, or the seconds of one that has ended
    /// Of one that has ended: the worker of pytest-xdist, and whether a check that is still to come there may fail for
    /// it.
    std::string worker;
    bool awaits_check = false;
    BLOCKSMITH_FIELDS(event, test, detail, number, worker, awaits_check)

    bool is_outcome() const {
        return !contains(Strings{"collected", "listed", "excluded", "started", "ended", "finished"}, event);
    }
    Case to_case() const {
        // "rerun" is from pytest-rerunfailures; a last failure outweighs it.
        const Status status = event == "rerun"    ? Status::flaky
                              : event == "passed" ? Status::passed
                              : event == "failed" ? Status::failed
                                                  : Status::skipped;
        const bool is_late = starts_with(detail, "Failed: Timeout >") || starts_with(detail, "Failed: Timeout (>");
        return {test, status, is_late ? timed_out : one_line(detail)};  // by pytest-timeout
    }
};

class PytestFollower final : public Follower {
public:
    PytestFollower(const std::string& folder, Feed& feed)
        : feed_(feed), tail_(folder, "pytest.jsonl", [this](const std::string& text) {
              read(decode<PytestLine>(parse_json(text)));
          }) {}

    void look() override { tail_.read(); }

private:
    /// A test has its result only after its teardown, which may fail or hang too.
    void read(const PytestLine& line) {
        if (line.event == "collected")
            feed_.expect(static_cast<std::size_t>(std::clamp<double>(line.number, 0, max_cases)));
        if (line.event == "started") feed_.started(line.test, 0);
        if (line.is_outcome()) {
            Case& worst = open_.emplace(line.test, line.to_case()).first->second;
            if (line.to_case().status > worst.status) worst = line.to_case();
        }
        if (line.event != "ended") return;
        feed_.paused(line.test);
        if (auto test = open_.extract(line.test)) {
            test.mapped().seconds = std::clamp(line.number, 0.0, 1e9);
            end(std::move(test.mapped()), line);
        }
    }

    void end(Case test, const PytestLine& line) {
        if (line.awaits_check)
            return unchecked_.try_emplace(line.worker, feed_, Trust::pending).first->second.add(std::move(test));
        // pytest blames this test if the teardown of a fixture that they have shared fails.
        auto checked = unchecked_.extract(line.worker);
        if (checked && test.status != Status::failed) checked.mapped().set_trust(Trust::confirmed);
        feed_.ended(std::move(test));
    }

    Feed& feed_;
    LineTail tail_;
    std::map<std::string, Case> open_;
    std::map<std::string, Batch> unchecked_;  ///< by worker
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

    Abilities abilities() const override {
        return {.leaves_out = true, .splits = true, .excludes_unlisted = true, .shares_process = true};
    }

    std::string listing_command(const std::string& file) const override {
        return with_plugin({"--collect-only", "-qq", "--blocksmith-results=" + file}, parent_path(file));
    }

    Listing read_listing(const std::string& file) const override {
        Listing listing;
        read_lines(file, [&](const std::string& text) {
            PytestLine line;
            catch_error([&] { line = decode<PytestLine>(parse_json(text)); });
            if (line.event == "listed") listing.push_back({line.test});
        });
        return listing;
    }

    void prepare(const Selection& selection, const std::string& folder) const override {
        write_file(folder + "/blocksmith_pytest.py", plugin_source);
        if (!selection.left_out.empty()) write_file(folder + "/left_out.json", to_json(encode(selection.left_out)));
    }

    std::string command(const Selection& selection, const std::string& folder) const override {
        Strings arguments;
        for (const std::string& pattern : selection.excluded) arguments.push_back("--blocksmith-exclude=" + pattern);
        for (const std::string& test : selection.only) arguments.push_back("--blocksmith-only=" + test);
        if (!selection.left_out.empty()) arguments.push_back("--blocksmith-leave-out=" + folder + "/left_out.json");
        if (!folder.empty()) arguments.push_back("--blocksmith-results=" + folder + "/pytest.jsonl");
        return arguments.empty() ? call_.text() : with_plugin(std::move(arguments), folder);
    }

    std::unique_ptr<Follower> follow(const Selection& /*selection*/, const std::string& folder,
                                     Feed& feed) const override {
        return std::make_unique<PytestFollower>(folder, feed);
    }

    Report read_report(const std::string& folder, const ShellResult& result) const override {
        static const Pattern last_words_of_timer(R"(\+ Timeout \++\s*\z)");  // pytest-timeout's method "thread"
        Report report{.broken = "wrote no results", .found_none = result.exit.code == no_tests};
        std::set<std::string> running, unanswered;
        read_lines(folder + "/pytest.jsonl", [&](const std::string& text) {
            const auto line = decode<PytestLine>(parse_json(text));
            if (line.event == "started") {
                running = {line.test};
                unanswered.insert(line.test);
                report.broken = cut_short;
            } else if (line.event == "finished") {
                running.clear();
                report.broken = line.detail.empty() ? "" : "stopped early (" + one_line(line.detail) + ")";
            } else if (line.event == "ended") {
                running.erase(line.test);
            } else if (line.event == "excluded") {
                report.left_out.push_back(line.test);
            } else if (line.is_outcome()) {
                unanswered.erase(line.test);
                report.cases.push_back(line.to_case());
            }
        });
        if (last_words_of_timer.found_in(result.output)) report.hung.assign(running.begin(), running.end());
        for (const std::string& test : running)
            report.cases.push_back({test, Status::failed, report.hung.empty() ? "it ended the program" : timed_out});
        report.taints_results = report.broken == cut_short && running.empty() && unanswered.empty();
        for (const std::string& test : report.broken.empty() ? unanswered : std::set<std::string>())
            report.cases.push_back({test, Status::failed, "it gave no result"});
        if (report.broken.empty() && result.exit.code >= interrupted && result.exit.code <= usage_error)
            report.broken = "could not collect or run all its tests";
        return report;
    }

private:
    /// The plugin is in `folder`, unless the command is only shown.
    std::string with_plugin(Strings arguments, const std::string& folder) const {
        ShellCall call = call_;
        if (!folder.empty()) call.extend_variable("PYTHONPATH", ":", folder);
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

    ShellCall call_;
};

}  // namespace

std::unique_ptr<Driver> pytest_driver(const Suite& suite) {
    return std::make_unique<PytestDriver>(suite);
}

}  // namespace blocksmith::suites
