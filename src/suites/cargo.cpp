// `cargo test`. A test is a function, such as tests::adds, or an example in a comment: "src/lib.rs - add (line 3)".

#include "suites/following.hpp"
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

const Pattern& cargo_test_line() {
    static const Pattern ran(R"(\Atest (.+?)(?: - should panic| - compile fail| - compile)? \.\.\. (.*))");
    return ran;
}

Case cargo_case(const Match& line) {
    if (starts_with(line[2], "ignored")) return {line[1], Status::skipped, one_line(line[2])};
    return {line[1], line[2] == "FAILED" ? Status::failed : Status::passed};
}

class CargoFollower final : public Follower {
public:
    CargoFollower(const std::string& folder, Feed& feed)
        : feed_(feed), tail_(folder, "output", [this](const std::string& line) { read(line); }) {}

    /// With one thread, a test's name comes when it starts.
    void look() override {
        tail_.read();
        if (const auto test = ran_.search(tail_.rest()); test && !is_in_failures_) feed_.started((*test)[1], 0);
    }

private:
    void read(const std::string& line) {
        static const Pattern slow(R"(\Atest (.+) has been running for over (\d+) seconds\z)");
        follow_program(line);
        if (line == "failures:" || starts_with(line, "test result: ")) is_in_failures_ = line == "failures:";
        if (is_in_failures_) return;
        if (const auto test = slow.search(line)) return feed_.started((*test)[1], seconds_in((*test)[2]));
        const auto test = ran_.search(line);
        if (!test) return;
        const Case result = cargo_case(*test);
        // Else it is the test's own output.
        const bool is_result = result.status != Status::passed || (*test)[2] == "ok";
        is_result ? program_->add(result) : feed_.paused(result.name);
    }

    /// Cargo tells of a program's exit only if that fails, and otherwise starts the next.
    void follow_program(const std::string& line) {
        static const Pattern next(R"(\A(?: +Running | +Doc-tests |running \d+ tests?\z))");
        const bool has_failed = is_exiting_ && contains(line, "test failed");
        if (starts_with(line, "test result: ")) {
            is_exiting_ = true;
            program_->set_trust(Trust::pending);
        } else if (has_failed || (is_exiting_ && next.found_in(line))) {
            is_exiting_ = false;
            program_->set_trust(has_failed && !program_->has_failure() ? Trust::doubted : Trust::confirmed);
            program_.emplace(feed_);
        }
    }

    Feed& feed_;
    std::optional<Batch> program_{std::in_place, feed_};
    const Pattern& ran_ = cargo_test_line();
    LineTail tail_;
    bool is_in_failures_ = false, is_exiting_ = false;
};

class CargoDriver final : public Driver {
public:
    explicit CargoDriver(const Suite& suite) : call_(suite.command, {"cargo"}) {}

    Abilities abilities() const override { return {.leaves_out = true, .needs_listing = true, .splits = true}; }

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

    void prepare(const Selection& selection, const std::string& folder) const override {
        if (selection.left_out.empty()) return;
        Strings arguments = skipping(selection);
        if (call_.find_word("--exact")) std::erase(arguments, "--exact");
        write_file(folder + "/arguments", join(arguments, "\n"));
    }

    std::unique_ptr<Follower> follow(const Selection& /*selection*/, const std::string& folder,
                                     Feed& feed) const override {
        return std::make_unique<CargoFollower>(folder, feed);
    }

    std::string command(const Selection& selection, const std::string& folder) const override {
        if (!selection.left_out.empty()) {
            ShellCall call = with_arguments({});
            if (!call.find_word("--")) call.add({"--"});
            call.add_raw(listed_arguments);
            return keeping_output(reading_arguments(folder + "/arguments") + call.text(), folder);
        }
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
        static const Pattern start(R"(\Arunning \d+ tests?\z)");
        Report report;
        Strings failures;
        bool is_running = false, has_crashed = false, is_in_failures = false;
        bool awaits_verdict = false;  // of the last case
        const auto end_program = [&] {
            has_crashed = has_crashed || is_running;
            if (is_running && awaits_verdict)
                report.cases.back() = {report.cases.back().name, Status::failed, "it ended the program"};
            awaits_verdict = false;
        };
        read_lines(printed_file(folder), [&](const std::string& line) {
            if (const auto test = cargo_test_line().search(line); test && !is_in_failures) {
                report.cases.push_back(cargo_case(*test));
                awaits_verdict = report.cases.back().status == Status::passed && (*test)[2] != "ok";
            } else if (line == "ok") {
                awaits_verdict = false;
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
                end_program();
                is_running = true;
            }
        });
        end_program();
        if (has_crashed) report.broken = "had a test program that crashed";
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

    /// Only Cargo can tell a filter from an option's value.
    bool may_have_filter() const {
        const auto& words = call_.words();
        const auto start = static_cast<std::ptrdiff_t>(call_.find_word("test").value_or(0) + (words.empty() ? 0 : 1));
        return std::any_of(words.begin() + start, words.end(), [](const Word& word) {
            return !starts_with(word.text, "-") && !parse_integer(word.text) && !contains(word.raw, ">");
        });
    }

    /// --skip takes a part of a name. --exact would change the command's own filters, so it comes only where needed.
    Strings skipping(const Selection& selection) const {
        if (!selection.listing) return {};
        Strings skipped, kept, arguments, harmless;
        for (const Listed& test : *selection.listing) {
            const bool is_unwanted = selection.excludes(test.name) || selection.left_out.contains(test.name);
            (is_unwanted && !is_example(test.name) ? skipped : kept).push_back(test.name);
        }
        const std::string all_kept = join(kept, "\n");
        for (const std::string& name : skipped) {
            append(arguments, {"--skip", name});
            if (!contains(all_kept, name)) append(harmless, {"--skip", name});
        }
        if (harmless == arguments) return arguments;
        // The names can stand in for filters, unless that would leave the examples out.
        if (may_have_filter() && std::ranges::any_of(kept, is_example)) return harmless;
        if (may_have_filter()) arguments = kept;
        arguments.emplace_back("--exact");
        return arguments;
    }

    ShellCall call_;
};

}  // namespace

std::unique_ptr<Driver> cargo_driver(const Suite& suite) {
    return std::make_unique<CargoDriver>(suite);
}

}  // namespace blocksmith::suites
