// `go test`. A test is a function with its package, such as example.org/tool/io.TestRead; subtests count with it.

#include "suites/printed.hpp"
#include "suites/report_files.hpp"
#include "suites/shell_call.hpp"
#include "system/pattern.hpp"

#include <set>

namespace blocksmith::suites {
namespace {

/// The line that ends a package's output names it.
std::string package_ended_by(const std::string& line) {
    const Strings words = split_words(line);
    return (starts_with(line, "ok  \t") || starts_with(line, "FAIL\t")) && words.size() > 1 ? words[1] : "";
}

class GoDriver final : public Driver {
public:
    explicit GoDriver(const Suite& suite) : call_(suite.command, {"go"}) {}

    std::string listing_command(const std::string& file) const override {
        return with_options({"-list", "^(Test|Example|Fuzz)"}).text_into(file);
    }

    Listing read_listing(const std::string& file) const override {
        static const Pattern function(R"(\A(?:Test|Example|Fuzz)\S*\z)");
        Listing listing;
        Strings functions;
        read_lines(file, [&](const std::string& line) {
            if (function.found_in(line)) functions.push_back(line);
            const std::string package = package_ended_by(line);
            if (package.empty()) return;
            for (const std::string& name : functions) listing.push_back({join({package, name}, ".")});
            functions.clear();
        });
        return listing;
    }

    /// -run holds for all packages, so an excluded test still runs if another package has one of its name.
    std::string command(const Selection& selection, const std::string& folder) const override {
        Strings chosen = selection.only, options{"-v"};
        if (!chosen.empty()) options.insert(options.end(), {"-count=1", "-p=1", "-parallel=1"});
        const bool excludes = selection.listing && !selection.excluded.empty();
        for (const Listed& test : excludes ? *selection.listing : Listing()) {
            if (!selection.excludes(test.name)) chosen.push_back(test.name);
        }
        std::set<std::string> functions;
        for (const std::string& test : chosen) functions.insert(test.substr(test.rfind('.') + 1));
        if ((excludes || !chosen.empty()) && !call_.find_prefix("-run"))
            options.push_back("-run=^(" + join({functions.begin(), functions.end()}, "|") + ")$");
        return keeping_output(with_options(options).text(), folder);
    }

    Report read_report(const std::string& folder, const ShellResult& /*result*/) const override {
        static const Pattern ran(R"((?<! )--- (PASS|FAIL|SKIP): ([^\s/]+) \([\d.]+s\)\z)");
        Report report;
        std::size_t first_of_package = 0;
        bool has_verdict = false;
        read_lines(printed_file(folder), [&](const std::string& line) {
            if (const auto test = ran.search(line)) {
                const std::string result = (*test)[1];
                report.cases.push_back({(*test)[2], result == "PASS"   ? Status::passed
                                                    : result == "FAIL" ? Status::failed
                                                                       : Status::skipped});
            }
            has_verdict = has_verdict || line == "FAIL";
            const std::string package = package_ended_by(line);
            if (package.empty()) return;
            // Without its own last line, the package did not compile, or a test ended the program.
            if (starts_with(line, "FAIL") && !has_verdict) report.broken = "could not finish the package " + package;
            for (; first_of_package < report.cases.size(); ++first_of_package)
                report.cases[first_of_package].name.insert(0, package + ".");
            has_verdict = false;
        });
        return report;
    }

private:
    /// Directly after `go test`, since all that follows an -args is the tests' own.
    ShellCall with_options(const Strings& options) const {
        ShellCall call = call_;
        const std::optional<std::size_t> test = call.find_word("test");
        std::vector<Word> rest = call.cut(test ? *test + 1 : call.words().size());
        call.add(options);
        for (Word& word : rest) call.add_raw(std::move(word.raw));
        return call;
    }

    ShellCall call_;
};

}  // namespace

std::unique_ptr<Driver> go_driver(const Suite& suite) {
    return std::make_unique<GoDriver>(suite);
}

}  // namespace blocksmith::suites
