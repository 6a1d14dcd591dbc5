// PyTorch's test/run_test.py. The Python in pytorch/ runs it, and watches each test file that it starts.

#include "suites/following.hpp"
#include "suites/report_files.hpp"
#include "suites/shell_call.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>
#include <map>
#include <utility>

namespace blocksmith::suites {
namespace {

const Strings run_test_programs{"run_test.py"};

/// Names and texts.
constexpr std::pair<std::string_view, std::string_view> pytorch_scripts[] = {
#include "pytorch_scripts.inc"
};

/// choice.json
struct TorchChoice {
    Strings excluded, only;
    double time_limit_seconds = 0;
    BLOCKSMITH_FIELDS(excluded, only, time_limit_seconds)
};

/// After the results: a file is `queued` until it is `done`, and a process `awaits_exit` if that may fail for its
/// tests.
enum class TorchEvent {
    passed,
    flaky,
    skipped,
    failed,
    crashed,
    timed_out,
    excluded,
    finished,
    queued,
    done,
    awaits_exit,
    exited
};
BLOCKSMITH_ENUM(TorchEvent, passed, flaky, skipped, failed, crashed, timed_out, excluded, finished, queued, done,
                awaits_exit, exited)

/// Of results.jsonl. A test's result is there only once it is final.
struct TorchLine {
    TorchEvent event = TorchEvent::finished;
    std::string test, detail;
    double seconds = 0;
    std::int64_t pid = 0;
    BLOCKSMITH_FIELDS(required(event), test, detail, seconds, pid)

    bool is_result() const { return event < TorchEvent::excluded; }
    Case to_case() const {
        const bool is_crash = event == TorchEvent::crashed || event == TorchEvent::timed_out;
        return {.name = test,
                .status = is_crash ? Status::failed : decode<Status>(encode(event)),
                .detail = event == TorchEvent::timed_out ? timed_out : one_line(detail),
                .seconds = std::clamp(seconds, 0.0, 1e9),
                .beyond_own_allowance = is_crash};
    }
};

class PytorchFollower final : public Follower {
public:
    PytorchFollower(const std::string& folder, Feed& feed)
        : feed_(feed), tail_(folder, "results.jsonl", [this](const std::string& text) {
              read(decode<TorchLine>(parse_json(text)));
          }) {}

    void look() override { tail_.read(); }

private:
    void read(const TorchLine& line) {
        if (line.event == TorchEvent::queued) files_.insert(line.test);
        if (line.event == TorchEvent::done) files_.erase(line.test);
        if (line.event == TorchEvent::queued || line.event == TorchEvent::done)
            return feed_.expect_files(files_.size());

        Batch& process = processes_.try_emplace(line.pid, feed_).first->second;
        // A file that has skipped itself may yet be started with another backend, so that is not final.
        const bool is_skipped_file = line.event == TorchEvent::skipped && !contains(line.test, "::");
        if (line.is_result() && !is_skipped_file) process.add(line.to_case());
        if (line.event == TorchEvent::awaits_exit) process.set_trust(Trust::pending);
        if (line.event != TorchEvent::exited) return;
        process.set_trust(Trust::confirmed);  // an error is its file's result by now
        processes_.erase(line.pid);
    }

    Feed& feed_;
    LineTail tail_;
    Names files_;
    std::map<std::int64_t, Batch> processes_;
};

class PytorchDriver final : public Driver {
public:
    explicit PytorchDriver(const Suite& suite) : call_(suite.command, {"run_test.py", "python", "python3"}) {
        if (!call_.find_program(run_test_programs))
            throw Error::input("the runner pytorch needs a command with run_test.py, not `" + suite.command + "`");
    }

    /// As in blocksmith_torch_log.py: a directory, file, class or function stands for the tests in it.
    bool matches(const std::string& pattern, const std::string& test) const override {
        for (const char* below : {"", "::*", "[*", "/*"})
            if (matches_wildcard(pattern + below, test)) return true;
        return false;
    }

    Abilities abilities() const override {
        return {.leaves_out = true, .splits = true, .excludes_unlisted = true, .limits_time = true};
    }

    /// Only files are listed: to name their tests, each would have to be imported.
    std::string listed_name(const std::string& test) const override { return test.substr(0, test.find("::")); }

    std::string listing_command(const std::string& file) const override {
        return launched(parent_path(file), {"--list", file});
    }

    Listing read_listing(const std::string& file) const override {
        Listing listing;
        read_lines(file, [&](const std::string& name) {
            // These build in the same directory.
            const bool is_tied = starts_with(name, "test_cpp_extensions") || starts_with(name, "test_autoload");
            listing.push_back({.name = name, .ties = is_tied ? Strings{"cpp_extensions"} : Strings()});
        });
        return listing;
    }

    void prepare(const Selection& selection, const std::string& folder) const override {
        for (const auto& [name, text] : pytorch_scripts) write_file(join_path(folder, name), text);
        const TorchChoice choice{selection.excluded, selection.only, selection.time_limit_seconds};
        write_file(folder + "/choice.json", to_json(encode(choice)));
        write_file(folder + "/left_out.json", to_json(encode(selection.left_out)));
    }

    std::string command(const Selection& /*selection*/, const std::string& folder) const override {
        return folder.empty() ? call_.text() : launched(folder, {});
    }

    std::unique_ptr<Follower> follow(const Selection& /*selection*/, const std::string& folder,
                                     Feed& feed) const override {
        return std::make_unique<PytorchFollower>(folder, feed);
    }

    Report read_report(const std::string& folder, const ShellResult& /*result*/) const override {
        Report report{.broken = "wrote no results"};
        bool has_finished = false;
        read_lines(folder + "/results.jsonl", [&](const std::string& text) {
            const auto line = decode<TorchLine>(parse_json(text));
            if (line.is_result()) report.cases.push_back(line.to_case());
            if (line.event == TorchEvent::excluded) report.left_out.push_back(line.test);
            has_finished = has_finished || line.event == TorchEvent::finished;
        });
        if (has_finished || !report.cases.empty()) report.broken = has_finished ? "" : "ended before its last test";
        return report;
    }

private:
    /// Our script goes between the interpreter and run_test.py.
    std::string launched(const std::string& folder, const Strings& options) const {
        ShellCall call = call_;
        const std::size_t script = call.find_program(run_test_programs).value_or(0);
        const bool has_interpreter = script > 0 && !contains(call.words()[script - 1].text, "=");
        const std::vector<Word> rest = call.cut(script);
        if (!has_interpreter) call.add({"python3"});  // as its first line says
        call.add({folder + "/blocksmith_run_test.py"});
        call.add(options);
        for (const Word& word : rest) call.add_raw(word.raw);
        return call.text();
    }

    ShellCall call_;
};

}  // namespace

std::unique_ptr<Driver> pytorch_driver(const Suite& suite) {
    return std::make_unique<PytorchDriver>(suite);
}

}  // namespace blocksmith::suites
