#include "suites/driver.hpp"
#include "suites/report_files.hpp"
#include "suites/shell_call.hpp"
#include "system/pattern.hpp"

namespace blocksmith::suites {
namespace {

/// The test that the output last announced and did not finish.
std::string unfinished_test(const std::string& output) {
    constexpr std::string_view mark = "[ RUN      ] ";
    const std::size_t start = output.rfind(mark);
    if (start == std::string::npos) return {};
    const std::string rest = output.substr(start + mark.size());
    const std::string name = rest.substr(0, rest.find('\n'));
    return contains(rest, "] " + name) ? "" : one_line(name);
}

/// Any program may have checks at its end: in a fixture, an environment, its main() or a sanitizer.
class GoogletestFollower final : public Follower {
public:
    explicit GoogletestFollower(Feed& feed) : feed_(feed) {}

    void hear(const std::string& line) override {
        static const Pattern count(R"(\[==========\] Running (\d{1,7}) tests? from )");
        static const Pattern start(R"(\[ RUN      \] (\S+)\z)");
        static const Pattern end(R"(\[ +(OK|FAILED|SKIPPED) +\] ([^\s,]+).*?(?: \((\d+) ms\))?\z)");
        static const Pattern place(R"(\A(\S+): Failure\z)");
        if (running_.empty()) {
            if (const auto all = count.search(line))
                feed_.expect(static_cast<std::size_t>(parse_integer((*all)[1]).value_or(0)));
            const auto test = start.search(line);
            if (!test) return;
            running_ = (*test)[1];
            message_.clear();
            failures_ = 0;
            feed_.started(running_, 0);
        } else if (const auto test = end.search(line); test && (*test)[2] == running_) {
            const bool has_failed = (*test)[1] == "FAILED";
            // A failure in SetUpTestSuite skips its tests, and only the program's end tells of it. So they run again.
            if ((*test)[1] == "SKIPPED") {
                feed_.paused(running_);
            } else {
                feed_.ended({.name = running_,
                             .status = has_failed ? Status::failed : Status::passed,
                             .detail = has_failed ? one_line(message_) : "",
                             .seconds = seconds_in((*test)[3]) / 1000,
                             .trust = Trust::pending});
            }
            running_.clear();
        } else if (const auto failure = place.search(line)) {
            if (++failures_ == 1) message_ = (*failure)[1];
        } else if (failures_ == 1 && message_.size() < 1000) {
            message_.append(" ").append(line);
        }
    }

private:
    Feed& feed_;
    std::string running_, message_;  ///< of its first failure, as in the XML
    int failures_ = 0;
};

class GoogletestDriver final : public Driver {
public:
    explicit GoogletestDriver(const Suite& suite) : call_(suite.command) {}

    Abilities abilities() const override { return {.leaves_out = true, .needs_listing = true, .splits = true}; }

    std::string listing_command(const std::string& file) const override {
        ShellCall call = call_;
        call.add_raw("--gtest_list_tests > " + shell_quote(file));
        return call.text();
    }

    std::string unfiltered_listing_command(const std::string& file) const override {
        if (!call_.find_prefix("--gtest_filter=") && !call_.find_prefix("GTEST_FILTER=")) return {};
        ShellCall call = call_;
        call.add_raw("'--gtest_filter=*' --gtest_list_tests > " + shell_quote(file));
        return call.text();
    }

    /// A line "Suite." is followed by its tests, indented. Either may end in a comment.
    Listing read_listing(const std::string& file) const override {
        Listing listing;
        std::string suite;
        read_lines(file, [&](const std::string& line) {
            const Strings words = split_words(line);
            if (words.empty()) return;
            if (!starts_with(line, "  "))
                suite = ends_with(words[0], ".") ? words[0] : "";
            else if (!suite.empty())
                listing.push_back({suite + words[0]});
        });
        return listing;
    }

    /// No test has an empty name.
    void prepare(const Selection& selection, const std::string& folder) const override {
        if (!selection.left_out.empty())
            write_file(folder + "/flags", "--gtest_filter=" + join(selection.remaining(), ":") + ":\n");
    }

    std::unique_ptr<Follower> follow(const Selection& /*selection*/, const std::string& /*folder*/,
                                     Feed& feed) const override {
        return std::make_unique<GoogletestFollower>(feed);
    }

    std::string command(const Selection& selection, const std::string& folder) const override {
        ShellCall call = call_;
        if (!selection.only.empty()) call.add({"--gtest_filter=" + join(selection.only, ":")});
        exclude(call, selection.excluded);
        if (!selection.left_out.empty()) call.add({"--gtest_flagfile=" + folder + "/flags"});
        if (!folder.empty()) call.add({"--gtest_output=xml:" + folder + "/googletest.xml"});
        return call.text();
    }

    Report read_report(const std::string& folder, const ShellResult& result) const override {
        Report report;
        if (!is_file(folder + "/googletest.xml")) {
            const std::string test = unfinished_test(result.output);
            if (!test.empty()) report.cases.push_back({test, Status::failed, "it ended the program"});
            report.broken = "wrote no results";
            report.taints_results = test.empty() && contains(result.output, "[ RUN      ] ");
            return report;
        }
        read_junit(folder + "/googletest.xml", [&](const JunitCase& test) {
            Case& added =
                report.cases.emplace_back(Case{test.class_name + "." + test.name, Status::passed, test.message});
            if (test.status == "notrun") added.detail = "disabled";
            if (test.skipped || test.status == "notrun") added.status = Status::skipped;
            if (test.failed) added.status = Status::failed;
            // A failure in SetUpTestSuite or an environment has no name, and cannot be run again alone.
            if (test.name.empty()) {
                report.broken = "failed outside its tests (" + test.message + ")";
                report.taints_results = true;
                report.cases.pop_back();
            }
        });
        return report;
    }

private:
    /// A filter is "POSITIVE-NEGATIVE", each a list with colons.
    static void exclude(ShellCall& call, Strings patterns) {
        // No test has these in its name, and in a filter they would mean something else.
        std::erase_if(patterns, [](const auto& pattern) { return pattern.find_first_of(":-?") != std::string::npos; });
        if (patterns.empty()) return;
        auto filter = call.find_prefix("--gtest_filter=");
        if (!filter) filter = call.find_prefix("GTEST_FILTER=");
        if (!filter) return call.add({"--gtest_filter=-" + join(patterns, ":")});
        const std::string& text = call.words()[*filter].text;
        call.extend(*filter, (text.find('-', text.find('=')) == std::string::npos ? "-" : ":") + join(patterns, ":"));
    }

    ShellCall call_;
};

}  // namespace

std::unique_ptr<Driver> googletest_driver(const Suite& suite) {
    return std::make_unique<GoogletestDriver>(suite);
}

}  // namespace blocksmith::suites
