#include "suites/driver.hpp"
#include "suites/report_files.hpp"
#include "suites/shell_call.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::suites {
namespace {

const Strings ctest_programs{"ctest", "ctest3"};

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

/// False if the text is no verdict.
bool read_verdict(const std::string& text, Case& test) {
    if (starts_with(text, "   Passed")) {
        test = {test.name};
        return true;
    }
    if (!starts_with(text, "***")) return false;
    test.detail = text.substr(3, text.find("  ") - 3);
    if (test.detail == "Skipped" || contains(test.detail, "Disabled")) test.status = Status::skipped;
    return true;
}

/// For CTest before 3.21, which ignores --output-junit. In its log a verdict may come on a later line than the name.
Report read_log(const std::string& path) {
    // "2/3 Test #2: name .....***Failed    0.01 sec"
    static const Pattern result(R"((?s)\A[\d/]++\s*+Test \s*+#\d++: (.*) \.{2,}+(.*))");
    Report report{.broken = "wrote no results"};
    bool awaits_verdict = false;
    read_lines(path, [&](const std::string& line) {
        if (const auto parts = result.search(trim(line)))
            awaits_verdict = !read_verdict((*parts)[2], report.cases.emplace_back(Case{(*parts)[1], Status::failed}));
        else if (awaits_verdict)
            awaits_verdict = !read_verdict(line, report.cases.back());
        if (contains(line, "% tests passed, ") || starts_with(line, "No tests were found")) report.broken.clear();
    });
    return report;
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

    std::string listing_command(const std::string& file) const override { return listing_by(call_, file); }

    std::string unfiltered_listing_command(const std::string& file) const override {
        ShellCall call = call_;
        drop_filters(call);
        return call.words().size() == call_.words().size() ? "" : listing_by(call, file);
    }

    Listing read_listing(const std::string& file) const override {
        static const Pattern listed(R"((?s)\ATest \s*+#\d++: (?|(.*) \(Disabled\)\z|(.*)))");
        Listing listing;
        read_lines(file, [&](const std::string& line) {
            if (const auto test = listed.search(trim(line))) listing.push_back({(*test)[1]});
        });
        return listing;
    }

    std::string command(const Selection& selection, const std::string& folder) const override {
        Strings arguments;
        if (!selection.only.empty()) arguments = {"-j", "1", "-R", expression_for(selection.only, false)};
        if (!folder.empty())
            arguments.insert(arguments.end(), {"--output-junit", folder + "/ctest.xml", "-O", folder + "/ctest.log"});
        return with_arguments(call_, arguments, expression_for(selection.excluded, true)).text();
    }

    Report read_report(const std::string& folder, const ShellResult& result) const override {
        Report report;
        if (is_file(folder + "/ctest.xml"))
            read_junit(folder + "/ctest.xml", [&](const JunitCase& test) { report.cases.push_back(to_case(test)); });
        else
            report = read_log(folder + "/ctest.log");
        if (!result.exit.ok() && report.broken.empty() && contains(call_.text(), "--stop-on-failure"))
            report.broken = "stopped early";
        return report;
    }

private:
    static std::string listing_by(const ShellCall& given, const std::string& file) {
        return with_arguments(given, {"-N"}, {}).text_into(file);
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
