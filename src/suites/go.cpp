// `go test`. A test is a function with its package, such as example.org/tool/io.TestRead; subtests count with it.

#include "suites/following.hpp"
#include "suites/printed.hpp"
#include "suites/report_files.hpp"
#include "suites/shell_call.hpp"
#include "system/pattern.hpp"

#include <map>
#include <set>
#include <utility>

namespace blocksmith::suites {
namespace {

/// The line that ends a package's output names it.
std::string package_ended_by(const std::string& line) {
    const Strings words = split_words(line);
    return (starts_with(line, "ok  \t") || starts_with(line, "FAIL\t")) && words.size() > 1 ? words[1] : "";
}

/// Without its package.
std::optional<Case> go_result(const std::string& line) {
    static const Pattern ran(R"((?<! )--- (PASS|FAIL|SKIP): ([^\s/]+) \(([\d.]+)s\)\z)");
    const auto test = ran.search(line);
    if (!test) return std::nullopt;
    const Status status = (*test)[1] == "PASS"   ? Status::passed
                          : (*test)[1] == "FAIL" ? Status::failed
                                                 : Status::skipped;
    return Case{.name = (*test)[2], .status = status, .seconds = seconds_in((*test)[3])};
}

const Pattern& go_turn() {
    static const Pattern turn(R"(=== (RUN|PAUSE|CONT) +([^\s/]+)\z)");
    return turn;
}

/// Reads the output of a whole run.
class GoOutput {
public:
    void read(const std::string& line) {
        if (auto test = go_result(line)) {
            current_.running.erase(test->name);
            report_.cases.push_back(std::move(*test));
        } else if (const auto turn = go_turn().search(line)) {
            if ((*turn)[1] == "PAUSE") {
                current_.running.erase((*turn)[2]);
            } else {
                current_.running.insert((*turn)[2]);
            }
        } else if (line == "PASS" || line == "FAIL") {
            current_.verdict = line;
        } else if (starts_with(line, "panic: test timed out after ")) {
            current_.is_late = true;
        } else if (const std::string package = package_ended_by(line); !package.empty()) {
            end_package(package, starts_with(line, "FAIL"));
        }
    }

    Report finish() {
        if (has_crashed_) report_.hung.clear();  // going on would hide the crash
        return std::move(report_);
    }

private:
    struct Package {
        std::size_t first_case = 0;
        Names running;
        std::string verdict;   ///< the last line of its test program
        bool is_late = false;  ///< Go's own -timeout has ended it
    };

    void end_package(const std::string& package, bool has_failed) {
        // It did not compile, a test ended the program, or its TestMain failed after the tests.
        if (has_failed && current_.verdict != "FAIL") {
            report_.broken = "could not finish the package " + package;
            report_.taints_results = report_.taints_results || (current_.verdict == "PASS" && current_.running.empty());
            if (!current_.is_late) current_.running.clear();
            has_crashed_ = has_crashed_ || current_.running.empty();
            for (const std::string& function : current_.running) {
                report_.cases.push_back({function, Status::failed, timed_out});
                report_.hung.push_back(join({package, function}, "."));
            }
        }
        for (std::size_t index = current_.first_case; index < report_.cases.size(); ++index)
            report_.cases[index].name.insert(0, package + ".");
        current_ = {.first_case = report_.cases.size()};
    }

    Report report_;
    Package current_;
    bool has_crashed_ = false;
};

/// A package is named only at its end. With a listing that is known sooner, since packages come in its order.
class GoFollower final : public Follower {
public:
    GoFollower(const std::string& folder, Feed& feed)
        : feed_(feed), tail_(folder, "output", [this](const std::string& line) { read(line); }) {
        read_lines(folder + "/listed", [&](const std::string& test) {
            const std::size_t dot = test.rfind('.');
            packages_[test.substr(dot + 1)].push_back(test.substr(0, dot));
        });
    }

    void look() override { tail_.read(); }

private:
    void read(const std::string& line) {
        if (auto test = go_result(line)) {
            const std::string name = whole_name(test->name);
            if (name.empty()) return waiting_.push_back(std::move(*test));
            test->name = name;
            package_->add(std::move(*test));
        } else if (const auto found = go_turn().search(line)) {
            const std::string name = whole_name((*found)[2]);
            if (!name.empty()) (*found)[1] == "PAUSE" ? feed_.paused(name) : feed_.started(name, 0);
            if (!name.empty()) started_.push_back(name);
        } else if (const std::string package = package_ended_by(line); !package.empty()) {
            ended_.insert(package);
            for (const std::string& name : std::exchange(started_, {})) feed_.paused(name);
            for (Case& waiting : std::exchange(waiting_, {})) {
                waiting.name.insert(0, package + ".");
                package_->add(std::move(waiting));
            }
            const bool is_explained = !starts_with(line, "FAIL") || package_->has_failure();
            package_->set_trust(is_explained ? Trust::confirmed : Trust::doubted);
            package_.emplace(feed_, Trust::pending);
        }
    }

    std::string whole_name(const std::string& function) {
        for (const std::string& package : packages_[function]) {
            if (!ended_.contains(package)) return join({package, function}, ".");
        }
        return {};
    }

    Feed& feed_;
    std::optional<Batch> package_{std::in_place, feed_, Trust::pending};  ///< its TestMain may yet fail
    LineTail tail_;
    std::map<std::string, Strings> packages_;  ///< by function
    Names ended_;
    Strings started_;
    std::vector<Case> waiting_;
};

class GoDriver final : public Driver {
public:
    explicit GoDriver(const Suite& suite) : call_(suite.command, {"go"}) {}

    Abilities abilities() const override {
        const bool chooses = !call_.find_prefix("-run");
        return {.leaves_out = chooses, .needs_listing = true, .splits = chooses};
    }

    void prepare(const Selection& selection, const std::string& folder) const override {
        std::string names;
        for (const Listed& test : selection.listing ? *selection.listing : Listing())
            names.append(test.name).append("\n");
        write_file(folder + "/listed", names);
    }

    std::unique_ptr<Follower> follow(const Selection& /*selection*/, const std::string& folder,
                                     Feed& feed) const override {
        return std::make_unique<GoFollower>(folder, feed);
    }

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
        // Else Go prints nothing of a package until it has ended.
        if (chosen.empty() && selection.time_limit_seconds > 0) options.insert(options.end(), {"-p=1", "-timeout=0"});
        const bool excludes = selection.listing && (!selection.excluded.empty() || !selection.left_out.empty());
        if (excludes) append(chosen, selection.remaining());
        std::set<std::string> functions;
        for (const std::string& test : chosen) functions.insert(test.substr(test.rfind('.') + 1));
        // A function cannot be left out if the others do not fit into one argument.
        const std::string choice = "-run=^(" + join({functions.begin(), functions.end()}, "|") + ")$";
        if ((excludes || !chosen.empty()) && !call_.find_prefix("-run") && choice.size() < longest_argument)
            options.push_back(choice);
        return keeping_output(with_options(options).text(), folder);
    }

    Report read_report(const std::string& folder, const ShellResult& /*result*/) const override {
        GoOutput output;
        read_lines(printed_file(folder), [&](const std::string& line) { output.read(line); });
        return output.finish();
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
