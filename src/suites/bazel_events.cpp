#include "suites/driver.hpp"
#include "suites/report_files.hpp"

#include <blocksmith/json.hpp>

#include <set>

namespace blocksmith::suites {
namespace {

class EventReader {
public:
    explicit EventReader(Feed* feed = nullptr) : feed_(feed) {}

    void read(const Value& event) {
        const Dict& id = event["id"].entries();
        if (id.empty()) return;
        const std::string& kind = id.begin()->key;
        const std::string label = full_label(id.begin()->value["label"].text_or());
        const std::string aborted = event["aborted"]["reason"].text_or();
        if (kind == "buildFinished") {
            outcome_ = event["finished"]["exitCode"]["name"].text_or();
        } else if (kind == "testSummary") {
            read_summary(label, event["testSummary"]);
        } else if (kind == "targetConfigured" && event["configured"]["testSize"].truthy()) {
            tests_.insert(label);
            if (feed_) feed_->expect(tests_.size());
        } else if (kind == "targetCompleted") {
            read_completion(label, event, aborted);
        } else if (aborted == "LOADING_FAILURE" || aborted == "ANALYSIS_FAILURE") {
            note_problem("could not load its targets (" + one_line(event["aborted"]["description"].text_or(label)) +
                         ")");
        }
    }

    Report finish() {
        if (outcome_.empty()) note_problem("wrote no results");
        report_.found_none = outcome_ == "NO_TESTS_FOUND";
        const bool is_explained = outcome_ == "SUCCESS" || outcome_ == "TESTS_FAILED" || report_.found_none ||
                                  (outcome_ == "BUILD_FAILURE" && a_test_did_not_build_);
        if (!is_explained) note_problem("ended with " + outcome_);
        if (!awaited_.empty()) note_problem("gave no result for " + *awaited_.begin());
        return report_;
    }

private:
    void note_problem(const std::string& problem) {
        if (report_.broken.empty()) report_.broken = problem;
    }

    void add(const std::string& label, Status status, const std::string& detail, double seconds = 0) {
        awaited_.erase(label);
        report_.cases.push_back({.name = label, .status = status, .detail = detail, .seconds = seconds});
    }

    void read_summary(const std::string& label, const Value& summary) {
        const std::string status = summary["overallStatus"].text_or();
        if (status.empty() || status == "NO_STATUS") return;
        const std::string detail = status == "TIMEOUT" ? timed_out : to_lower(replace_all(status, "_", " "));
        const double seconds = seconds_in(summary["totalRunDurationMillis"].text_or()) / 1000;
        status == "PASSED" ? add(label, Status::passed, "", seconds)
                           : add(label, status == "FLAKY" ? Status::flaky : Status::failed, detail, seconds);
        // The other outcomes are also those of a test that an interruption has cut off.
        if (feed_ && contains(Strings{"PASSED", "FLAKY", "FAILED", "TIMEOUT"}, status))
            feed_->ended(report_.cases.back());
    }

    void read_completion(const std::string& label, const Value& event, const std::string& aborted) {
        const bool is_test = tests_.contains(label);
        if (event["completed"]["success"].truthy()) {
            // A test that a tag filter removes may be built, but announces no summary.
            for (const Value& child : event["children"].items())
                if (child["testSummary"].is_dict()) awaited_.insert(label);
        } else if (aborted == "SKIPPED") {
            if (is_test) add(label, Status::skipped, "not compatible with this platform");
        } else if (is_test && aborted.empty()) {
            a_test_did_not_build_ = true;
            add(label, Status::failed, "failed to build");
        } else {
            note_problem("could not build " + label);
        }
    }

    Feed* feed_;
    Report report_;
    std::set<std::string> tests_;
    std::set<std::string> awaited_;
    std::string outcome_;
    bool a_test_did_not_build_ = false;
};

/// Most of the file is progress and lists of files, which need not be parsed.
bool is_of_interest(std::string_view line) {
    const std::string_view start = line.substr(0, 40);
    for (const char* kind : {"\"target", "\"testSummary", "\"buildFinished"})
        if (contains(start, kind)) return true;
    return contains(line, "\"aborted\":");
}

}  // namespace

std::string full_label(std::string_view label) {
    while (starts_with(label, "@//") || starts_with(label, "@@")) label.remove_prefix(1);
    const bool is_short =
        contains(label, "//") && !contains(label, ":") && !ends_with(label, "...") && !contains(label, "*");
    return is_short ? std::string(label) + ":" + base_name(label) : std::string(label);
}

Report read_bazel_events(const std::string& path) {
    EventReader reader;
    read_lines(path, [&](const std::string& line) {
        if (is_of_interest(line)) reader.read(parse_json(line));
    });
    return reader.finish();
}

std::function<void(const std::string&)> bazel_event_reader(Feed& feed) {
    return [reader = EventReader(&feed)](const std::string& line) mutable {
        if (is_of_interest(line)) reader.read(parse_json(line));
    };
}

}  // namespace blocksmith::suites
