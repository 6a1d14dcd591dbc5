// LLVM's lit. Its JUnit file changes the tests' names, so the lists that it prints at its end are read instead.

#include "suites/following.hpp"
#include "suites/printed.hpp"
#include "suites/report_files.hpp"
#include "suites/shell_call.hpp"
#include "system/pattern.hpp"

#include <cmath>
#include <utility>

namespace blocksmith::suites {
namespace {

/// `list` is the heading that the test stands under.
Case listed_case(const std::string& test, const std::string& list) {
    if (list == "Passed") return {test};
    if (list == "Failed") return {test, Status::failed};
    if (list == "Passed With Retry") return {test, Status::flaky, to_lower(list)};
    const bool is_skipped = contains(Strings{"Unsupported", "Skipped", "Expectedly Failed"}, list);
    return {test, is_skipped ? Status::skipped : Status::failed, to_lower(list)};
}

/// lit's filters search, and ignore case.
std::string filter_for(const Strings& patterns) {
    Strings expressions;
    for (const std::string& pattern : patterns) {
        Strings parts = split(pattern, '*');
        for (std::string& part : parts) part = Pattern::escape(part);
        expressions.push_back(join(parts, ".*"));
    }
    return "^(?-i:" + join(expressions, "|") + ")$";
}

/// lit learns the names of GoogleTest's tests only by running their program, as in "Unit :: ADT/./ADTTests/Map/Find".
std::string whole_program_of(const std::string& test) {
    const std::size_t mark = test.find("/./");
    const std::size_t end = mark == std::string::npos ? mark : test.find('/', mark + 3);
    return end == std::string::npos ? test : test.substr(0, end) + "/*";
}

/// Matches the listed tests that are left out, each by the shortest start that no other has. What does not fit into a
/// variable runs again.
std::string filter_for_left_out(const Selection& selection) {
    Names others, starts;
    for (const Listed& test : *selection.listing) {
        if (!selection.left_out.contains(test.name)) others.insert(test.name);
    }
    for (const std::string& test : selection.left_out) {
        const auto shared_with = [&](const std::string& other) {
            return static_cast<std::size_t>(std::ranges::mismatch(test, other).in1 - test.begin());
        };
        const auto next = others.lower_bound(test);
        std::size_t size = 1 + std::max(next == others.end() ? 0 : shared_with(*next),
                                        next == others.begin() ? 0 : shared_with(*std::prev(next)));
        while (size < test.size() && (test[size] & 0xc0) == 0x80) ++size;  // not inside a UTF-8 character
        starts.insert(Pattern::escape(test.substr(0, size)) + (size > test.size() ? "$" : ""));
    }
    std::string expression;
    for (const std::string& start : starts) {
        if (expression.size() + start.size() < longest_argument) expression.append(start).append("|");
    }
    return "^(?-i:" + expression + "$)";
}

/// "PASS: name (3 of 100)", which lit prints only for failures if it is told to be succinct.
void follow_lit(const std::string& line, bool& is_in_output, Feed& feed) {
    static const Pattern result(R"(\A([A-Z]+): (.+ :: .+) \(\d+ of (\d{1,7})(?:, [^)]*)?\)\z)");
    static const Dict lists{{"PASS", "Passed"},
                            {"FLAKYPASS", "Passed With Retry"},
                            {"FAIL", "Failed"},
                            {"XFAIL", "Expectedly Failed"},
                            {"UNSUPPORTED", "Unsupported"},
                            {"XPASS", "Unexpectedly Passed"},
                            {"TIMEOUT", "Timed Out"},
                            {"UNRESOLVED", "Unresolved"}};
    const std::string stars(20, '*');
    if (starts_with(line, stars)) is_in_output = line != stars;
    const auto test = is_in_output ? std::nullopt : result.search(line);
    if (!test || !lists.contains((*test)[1])) return;
    feed.expect(static_cast<std::size_t>(parse_integer((*test)[3]).value_or(0)));
    feed.ended(listed_case((*test)[2], lists[(*test)[1]].as_text()));
}

/// Options go through the environment, since make or ninja usually stands between.
class LitDriver final : public Driver {
public:
    explicit LitDriver(const Suite& suite) : call_(suite.command, {"lit", "lit.py", "llvm-lit", "make", "ninja"}) {}

    Abilities abilities() const override {
        return {
            .leaves_out = true, .needs_listing = true, .splits = true, .excludes_unlisted = true, .limits_time = true};
    }

    std::string listing_command(const std::string& file) const override {
        ShellCall call = call_;
        call.extend_variable("LIT_OPTS", " ", "--show-tests");
        return call.text_into(file);
    }

    Listing read_listing(const std::string& file) const override {
        Listing listing;
        bool is_in_list = false;
        read_lines(file, [&](const std::string& line) {
            is_in_list = line == "-- Available Tests --" || (is_in_list && starts_with(line, "  "));
            if (is_in_list && starts_with(line, "  ")) listing.push_back({line.substr(2)});
        });
        return listing;
    }

    std::unique_ptr<Follower> follow(const Selection& /*selection*/, const std::string& folder,
                                     Feed& feed) const override {
        return line_follower(folder, "output", [&feed, is_in_output = false](const std::string& line) mutable {
            follow_lit(line, is_in_output, feed);
        });
    }

    std::string command(const Selection& selection, const std::string& folder) const override {
        ShellCall call = call_;
        if (!selection.excluded.empty()) call.extend_variable("LIT_FILTER_OUT", "|", filter_for(selection.excluded));
        if (folder.empty()) return call.text();
        std::string options = "--show-pass --show-flakypass --show-xfail --show-unsupported --show-skipped";
        if (selection.time_limit_seconds > 0)
            options += " --timeout " + std::to_string(std::lround(std::ceil(selection.time_limit_seconds)));
        if (!selection.left_out.empty()) {
            call.extend_variable("LIT_FILTER_OUT", "|", filter_for_left_out(selection));
            options += " --allow-empty-runs";
        }
        if (selection.only.empty()) {
            options += " --show-excluded";
        } else {
            Strings programs;
            for (const std::string& test : selection.only) programs.push_back(whole_program_of(test));
            options += " -j 1 --filter " + shell_quote(filter_for(programs));
        }
        call.extend_variable("LIT_OPTS", " ", options);
        call.extend_variable("PYTHONUNBUFFERED", "", "1");  // or its errors would come before its summary
        return keeping_output(call.text(), folder);
    }

    /// A failed test may print the output of another lit, so only the last summary counts.
    Report read_report(const std::string& folder, const ShellResult& /*result*/) const override {
        static const Pattern heading(R"(^([A-Z][A-Za-z ]+) Tests \(\d+\):$)");
        static const Pattern errors(R"(^\d+ error\(s\) in tests$)");
        Report report{.broken = "printed no results"}, pending;
        std::string list;  // the outcome of the tests that are being listed
        read_lines(printed_file(folder), [&](const std::string& line) {
            if (list == "Excluded" && starts_with(line, "  ")) return pending.left_out.push_back(line.substr(2));
            if (!list.empty() && starts_with(line, "  "))
                return pending.cases.push_back(listed_case(line.substr(2), list));
            list.clear();
            if (const auto found = heading.search(line)) {
                list = (*found)[1];
            } else if (starts_with(line, "Testing Time: ")) {
                report = std::exchange(pending, {});
            } else if (starts_with(line, "warning: reached maximum number of test failures")) {
                pending = {.broken = "stopped early"};
            } else if (contains(line, "Suppressing error because '--allow-empty-runs'")) {
                report = {};
            } else if (errors.found_in(line)) {
                report.broken = "could not load all its tests";
            } else if (line.find_first_not_of('*') != std::string::npos && !pending.cases.empty()) {
                pending = {};
            }
        });
        return report;
    }

private:
    ShellCall call_;
};

}  // namespace

std::unique_ptr<Driver> lit_driver(const Suite& suite) {
    return std::make_unique<LitDriver>(suite);
}

}  // namespace blocksmith::suites
