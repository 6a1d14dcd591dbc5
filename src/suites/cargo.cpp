// `cargo test`. A test is a function, such as tests::adds, or an example in a comment: "src/lib.rs - add (line 3)".

#include "suites/printed.hpp"
#include "suites/report_files.hpp"
#include "suites/shell_call.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::suites {
namespace {

// rustdoc splits its arguments at spaces, so an example cannot be selected. It runs, and its result may not count.
bool is_example(const std::string& test) {
    return contains(test, " ");
}

class CargoDriver final : public Driver {
public:
    explicit CargoDriver(const Suite& suite) : call_(suite.command, {"cargo"}) {}

    std::string listing_command(const std::string& file) const override {
        return with_arguments({"--list"}).text_into(file);
    }

    // A filter is any word that is no option, which only Cargo can tell from an option's value. But the empty one joins
    // them, and passes all tests.
    std::string unfiltered_listing_command(const std::string& file) const override {
        ShellCall call = with_arguments({"--list", ""});
        while (const auto skip = call.find_word("--skip")) call.cut(*skip, 2);
        for (const char* option : {"--skip=", "--exact", "--ignored"}) {
            while (const auto found = call.find_prefix(option)) call.cut(*found, 1);
        }
        return call.text_into(file);
    }

    Listing read_listing(const std::string& file) const override {
        constexpr std::string_view mark = ": test";
        Listing listing;
        read_lines(file, [&](const std::string& line) {
            if (ends_with(line, mark)) listing.push_back({line.substr(0, line.size() - mark.size())});
        });
        return listing;
    }

    std::string command(const Selection& selection, const std::string& folder) const override {
        Strings arguments = skipping(selection);
        if (!selection.only.empty() && std::ranges::none_of(selection.only, is_example)) {
            arguments = selection.only;
            arguments.emplace_back("--exact");
        }
        ShellCall call = with_arguments(arguments);
        const std::string alone = selection.only.empty() ? "" : "export RUST_TEST_THREADS=1; ";
        return keeping_output(alone + call.text(), folder);
    }

    /// A test's own output can come between its name and its result, so failures are taken from the list at the end.
    Report read_report(const std::string& folder, const ShellResult& /*result*/) const override {
        static const Pattern ran(R"(\Atest (.+?)(?: - should panic| - compile fail| - compile)? \.\.\. (.*))");
        static const Pattern start(R"(\Arunning \d+ tests?\z)");
        Report report;
        Strings failures;
        bool is_running = false, has_crashed = false, is_in_failures = false;
        read_lines(printed_file(folder), [&](const std::string& line) {
            if (const auto test = ran.search(line); test && !is_in_failures) {
                const std::string result = (*test)[2];
                const Status status = starts_with(result, "ignored") ? Status::skipped
                                      : result == "FAILED"           ? Status::failed
                                                                     : Status::passed;
                report.cases.push_back({(*test)[1], status, status == Status::skipped ? one_line(result) : ""});
            } else if (line == "failures:") {
                is_in_failures = true;
                failures.clear();
            } else if (is_in_failures && starts_with(line, "    ")) {
                failures.emplace_back(trim(line));
            } else if (starts_with(line, "test result: ")) {
                for (const std::string& name : failures) report.cases.push_back({name, Status::failed, ""});
                failures.clear();
                is_running = is_in_failures = false;
            } else if (!is_in_failures && start.found_in(line)) {
                has_crashed = has_crashed || is_running;
                is_running = true;
            }
        });
        if (has_crashed || is_running) report.broken = "had a test program that crashed";
        return report;
    }

private:
    /// Cargo's own options come before a `--`, and those of the test programs after it.
    ShellCall with_arguments(const Strings& arguments) const {
        ShellCall call = call_;
        std::vector<Word> own;
        if (const auto dashes = call.find_word("--")) own = call.cut(*dashes);
        if (!call.find_word("--no-fail-fast")) call.add({"--no-fail-fast"});
        if (own.empty() && !arguments.empty()) call.add({"--"});
        for (Word& word : own) call.add_raw(std::move(word.raw));
        for (const std::string& argument : arguments) {
            if (argument != "--exact" || !call_.find_word(argument)) call.add({argument});
        }
        return call;
    }

    /// --skip takes a part of a name. --exact would change the command's own filters, so it comes only where needed.
    static Strings skipping(const Selection& selection) {
        if (!selection.listing) return {};
        Strings skipped, kept, arguments;
        for (const Listed& test : *selection.listing)
            (selection.excludes(test.name) && !is_example(test.name) ? skipped : kept).push_back(test.name);
        bool hits_others = false;
        for (const std::string& name : skipped) {
            arguments.insert(arguments.end(), {"--skip", name});
            for (const std::string& other : kept) hits_others = hits_others || contains(other, name);
        }
        if (hits_others) arguments.emplace_back("--exact");
        return arguments;
    }

    ShellCall call_;
};

}  // namespace

std::unique_ptr<Driver> cargo_driver(const Suite& suite) {
    return std::make_unique<CargoDriver>(suite);
}

}  // namespace blocksmith::suites
