#include "suites/following.hpp"
#include "suites/report_files.hpp"
#include "suites/shell_call.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>
#include <map>
#include <utility>

namespace blocksmith::suites {
namespace {

const Strings ctest_programs{"ctest", "ctest3"};
constexpr const char* no_numbers = "0,0,0,0";

/// Without parentheses, of which CMake's expressions may hold only a few.
std::string expression_for(const Strings& names, bool with_wildcards) {
    static const Pattern special(R"([\\^$.|?*+()\[\]])");
    const auto spell = [&](const Match& sign) { return (sign[0] == "*" && with_wildcards ? "." : "\\") + sign[0]; };
    Strings alternatives;
    for (const std::string& name : names) alternatives.push_back("^" + special.replace_each(name, spell) + "$");
    return join(alternatives, "|");
}

/// CTest takes only the last -E, so ours has to repeat the one that is there.
std::string earlier_exclusion(const std::vector<Word>& words) {
    std::string raw;
    for (std::size_t index = 0; index + 1 < words.size(); ++index)
        if (words[index].text == "-E" || words[index].text == "--exclude-regex") raw = words[index + 1].raw;
    return raw;
}

/// Takes out the options that choose tests. Through make they are in ARGS.
void drop_filters(ShellCall& call) {
    static const Strings filters = split_words(
        "-R --tests-regex -E --exclude-regex -L --label-regex -LE --label-exclude "
        "-I --tests-information --tests-from-file --exclude-from-file");
    const std::size_t program = call.find_program(ctest_programs).value_or(call.words().size());
    for (std::size_t index = 0; index < call.words().size();) {
        const std::string& word = call.words()[index].text;
        const bool is_filter = index > program && contains(filters, word.substr(0, word.find('=')));
        if (is_filter || word.starts_with("ARGS=")) {
            call.cut(index, contains(word, "=") ? 1 : 2);
        } else {
            ++index;
        }
    }
}

/// The target `test` of Ninja takes no arguments; all it does is call CTest.
void replace_ninja(ShellCall& call) {
    const auto ninja = call.find_program({"ninja"});
    if (!ninja || !call.find_word("test")) return;
    const std::vector<Word> words = call.cut(*ninja);
    for (std::size_t index = 0; index + 1 < words.size(); ++index)
        if (words[index].text == "-C") call.add_raw("env -C " + words[index + 1].raw);
    call.add({"ctest"});
}

/// Reads the log that -O names, in which a verdict may come on a later line than the name.
class CtestLog {
public:
    /// The result that this line completes.
    std::optional<Case> read(const std::string& line) {
        // "2/3 Test #2: name .....***Failed    0.01 sec"
        static const Pattern result(R"((?s)\A(?:\d++/(\d++)\s*+)?Test \s*+#\d++: (.*) \.{2,}+(.*))");
        static const Pattern start(R"((?s)\AStart \s*+\d++: (.*))");
        static const Pattern cause(R"(\A(Unable to find (?:executable|required file)|Failed test dependencies):)");
        if (contains(line, "% tests passed, ") || starts_with(line, "No tests were found")) has_ended = true;
        const auto announced = start.search(trim(line));
        started = announced ? (*announced)[1] : "";
        if (const auto found = cause.search(line)) cause_ = (*found)[1];
        const auto parts = result.search(trim(line));
        if (!parts) return awaited_.empty() ? std::nullopt : verdict_in(line);
        total = parse_integer((*parts)[1]).value_or(total);
        awaited_ = (*parts)[2];
        return verdict_in((*parts)[3]);
    }

    bool has_ended = false;
    std::int64_t total = 0;
    std::string started;  ///< by the last line

private:
    std::optional<Case> verdict_in(const std::string& text) {
        static const Pattern time(R"( (\d++\.\d++) sec\z)");
        if (!starts_with(text, "   Passed") && !starts_with(text, "***")) return std::nullopt;
        Case test{std::exchange(awaited_, "")};
        const auto seconds = time.search(text);
        if (seconds) test.seconds = seconds_in((*seconds)[1]);
        if (!starts_with(text, "***")) return test;
        // Without the word "Failed", which says nothing.
        const std::string words = one_line(text.substr(3, seconds ? seconds->begin - 3 : std::string::npos));
        test.detail = trim(starts_with(words, "Failed") ? words.substr(6) : words);
        test.status = Status::failed;
        if (starts_with(words, "Timeout")) test.detail = timed_out;
        if (words == "Not Run" && !cause_.empty()) test.detail = std::exchange(cause_, "");
        if (starts_with(words, "Skipped") || words == "Not Run (Disabled)")
            test = {test.name, Status::skipped, starts_with(words, "Skipped") ? "skipped" : "disabled"};
        return test;
    }

    std::string awaited_, cause_;
};

Report read_log(const std::string& path) {
    Report report;
    CtestLog log;
    read_lines(path, [&](const std::string& line) {
        if (auto test = log.read(line)) report.cases.push_back(std::move(*test));
    });
    if (!log.has_ended) report.broken = "wrote no results";
    return report;
}

/// What --show-only=json-v1 prints.
struct CtestInfo {
    struct Property {
        std::string name;
        Value value;
        BLOCKSMITH_FIELDS(name, value)
    };
    struct Test {
        std::string name;
        std::vector<Property> properties;
        BLOCKSMITH_FIELDS(name, properties)
    };
    std::vector<Test> tests;
    BLOCKSMITH_FIELDS(tests)
};

/// CTest keeps the order of tests, and their locks, only within one run.
Listing with_ties(const CtestInfo& info) {
    Listing listing;
    for (const CtestInfo::Test& test : info.tests) {
        Listed& listed = listing.emplace_back(Listed{test.name});
        for (const auto& [name, value] : test.properties) {
            if (name != "DEPENDS" && name != "RESOURCE_LOCK" && !name.starts_with("FIXTURES_")) continue;
            const std::string kind = name == "DEPENDS" ? "" : name == "RESOURCE_LOCK" ? "lock:" : "fixture:";
            for (const std::string& tie : value.texts()) listed.ties.push_back(kind + tie);
        }
    }
    return listing;
}

Case to_case(const JunitCase& test) {
    if (test.status == "run") return {test.name};
    if (test.status == "disabled") return {test.name, Status::skipped, "disabled"};
    // A missing program or a failed fixture is "skipped" in this file, but a failure to CTest.
    return {test.name, starts_with(test.message, "SKIP_") ? Status::skipped : Status::failed, test.message};
}

class CtestDriver final : public Driver {
public:
    explicit CtestDriver(const Suite& suite) : call_(suite.command, ctest_programs) { replace_ninja(call_); }

    /// Tests are left out by their numbers, since a regular expression holds too few names.
    Abilities abilities() const override {
        static const Pattern numbers(R"([\s='"](-I|-U|--union|--tests-information|--rerun-failed)\b)");
        const bool takes_numbers = !numbers.found_in(call_.text());
        return {.leaves_out = takes_numbers, .needs_listing = true, .splits = takes_numbers, .limits_time = true};
    }

    std::string listing_command(const std::string& file) const override { return listing_by(call_, file); }

    std::string listing_command_for_parts(const std::string& file) const override {
        return listing_by(with_arguments(call_, {"--show-only=json-v1"}, {}), file);
    }

    std::string unfiltered_listing_command(const std::string& file) const override {
        ShellCall call = call_;
        drop_filters(call);
        return call.words().size() == call_.words().size() ? "" : listing_by(call, file);
    }

    Listing read_listing(const std::string& file) const override {
        static const Pattern listed(R"((?s)\ATest \s*+#\d++: (?|(.*) \(Disabled\)\z|(.*)))");
        Listing listing;
        std::string json;  // make prints lines of its own around it
        read_lines(file, [&](const std::string& line) {
            if (line == "{" || (!json.empty() && !json.ends_with("\n}\n"))) json.append(line).append("\n");
            if (const auto test = listed.search(trim(line))) listing.push_back({(*test)[1]});
        });
        catch_error([&] { listing = with_ties(decode<CtestInfo>(parse_json(json))); });
        return listing;
    }

    /// -I counts the tests that the command's own filters leave, as the listing has them. No test has the number 0.
    void prepare(const Selection& selection, const std::string& folder) const override {
        if (!is_by_number(selection)) return;
        const Strings names = selection.remaining();
        const Names wanted(names.begin(), names.end());
        Strings numbers{no_numbers};
        for (std::size_t index = 0; index < selection.listing->size(); ++index) {
            if (wanted.contains((*selection.listing)[index].name)) numbers.push_back(std::to_string(index + 1));
        }
        write_file(folder + "/numbers", join(numbers, ",") + "\n");
    }

    std::string command(const Selection& selection, const std::string& folder) const override {
        Strings arguments;
        if (!selection.only.empty()) arguments = {"-j", "1", "-R", expression_for(selection.only, false)};
        if (!folder.empty())
            arguments.insert(arguments.end(), {"--output-junit", folder + "/ctest.xml", "-O", folder + "/ctest.log"});
        if (selection.time_limit_seconds > 0) append(arguments, {"--timeout", to_json(selection.time_limit_seconds)});
        if (is_by_number(selection)) append(arguments, {"-I", folder + "/numbers", "--no-tests=ignore"});
        return with_arguments(call_, arguments, is_by_number(selection) ? "" : expression_for(selection.excluded, true))
            .text();
    }

    // The log gets its name only at the end.
    std::unique_ptr<Follower> follow(const Selection& /*selection*/, const std::string& folder,
                                     Feed& feed) const override {
        return line_follower(folder, "ctest.log*", [&feed, log = CtestLog()](const std::string& line) mutable {
            if (auto test = log.read(line)) feed.ended(std::move(*test));
            if (!log.started.empty()) feed.started(log.started, 0);
            if (log.total > 0) feed.expect(static_cast<std::size_t>(log.total));
        });
    }

    Report read_report(const std::string& folder, const ShellResult& result) const override {
        Report report = read_log(folder + "/ctest.log");
        // With no test left to run, an older CTest says nothing at all.
        if (result.exit.ok() && trim(try_read_file(folder + "/numbers").value_or("")) == no_numbers)
            report.broken.clear();
        // CTest before 3.21 ignores --output-junit. No test can print into that file, but the log says more.
        if (is_file(folder + "/ctest.xml")) {
            std::map<std::string, Case> logged;
            for (const Case& test : std::exchange(report, {}).cases) logged[test.name] = test;
            read_junit(folder + "/ctest.xml", [&](const JunitCase& found) {
                const Case test = to_case(found);
                const auto same = logged.find(test.name);
                report.cases.push_back(same != logged.end() && same->second.status == test.status ? same->second
                                                                                                  : test);
            });
        }
        if (!result.exit.ok() && report.broken.empty() && contains(call_.text(), "--stop-on-failure"))
            report.broken = "stopped early";
        return report;
    }

private:
    static bool is_by_number(const Selection& selection) { return selection.listing && !selection.left_out.empty(); }

    /// Without the fixtures that CTest would add.
    static std::string listing_by(const ShellCall& given, const std::string& file) {
        return with_arguments(given, {"-N", "-FA", ".*"}, {}).text_into(file);
    }

    static ShellCall with_arguments(ShellCall call, const Strings& arguments, const std::string& exclusion) {
        const bool through_make = !call.find_program(ctest_programs) && call.find_program({"make", "gmake", "cmake"});
        const auto own_arguments = call.find_prefix("ARGS=");
        const auto quote = [&](const std::string& text) {
            return through_make ? replace_all(shell_quote(text), "$", "$$") : shell_quote(text);
        };
        Strings words;
        if (!exclusion.empty()) {
            const std::string earlier = earlier_exclusion(
                through_make && own_arguments ? ShellCall(call.words()[*own_arguments].text.substr(5)).words()
                                              : call.words());
            words.push_back("-E " + earlier + quote(earlier.empty() ? exclusion : "|" + exclusion));
        }
        for (const std::string& argument : arguments) words.push_back(quote(argument));
        if (words.empty()) return call;
        if (through_make)
            call.extend_variable("ARGS", " ", join(words, " "));
        else
            call.add_raw(join(words, " "));
        return call;
    }

    ShellCall call_;
};

}  // namespace

std::unique_ptr<Driver> ctest_driver(const Suite& suite) {
    return std::make_unique<CtestDriver>(suite);
}

}  // namespace blocksmith::suites
