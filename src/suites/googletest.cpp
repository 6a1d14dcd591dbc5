#include "suites/driver.hpp"
#include "suites/report_files.hpp"
#include "suites/shell_call.hpp"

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

class GoogletestDriver final : public Driver {
public:
    explicit GoogletestDriver(const Suite& suite) : call_(suite.command) {}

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

    std::string command(const Selection& selection, const std::string& folder) const override {
        ShellCall call = call_;
        if (!selection.only.empty()) call.add({"--gtest_filter=" + join(selection.only, ":")});
        exclude(call, selection.excluded);
        if (!folder.empty()) call.add({"--gtest_output=xml:" + folder + "/googletest.xml"});
        return call.text();
    }

    Report read_report(const std::string& folder, const ShellResult& result) const override {
        Report report;
        if (!is_file(folder + "/googletest.xml")) {
            const std::string test = unfinished_test(result.output);
            if (!test.empty()) report.cases.push_back({test, Status::failed, "it ended the program"});
            report.broken = "wrote no results";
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
