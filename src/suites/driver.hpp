#pragma once

#include "suites/suite.hpp"
#include "system/lists.hpp"

#include <algorithm>
#include <memory>
#include <set>

// What differs between runners. A driver makes commands and reads files; it runs nothing.

namespace blocksmith::suites {

/// A process can fail at its end for what its tests have done, as with a leak. Only running them again shows that
/// again, so a later run takes over only the results that are confirmed.
enum class Trust {
    confirmed,
    pending,  ///< its process has yet to end
    doubted,  ///< it has ended with an error that no test explains
};
BLOCKSMITH_ENUM(Trust, confirmed, pending, doubted)

struct Case {
    std::string name;
    Status status = Status::passed;
    std::string detail;
    /// What it counts for if it has failed.
    std::int64_t numerical_failures = 0;
    std::int64_t other_failures = 1;
    double seconds = 0;
    /// Its failure stands for any number of tests, as a crash does, so the suite's own allowance does not cover it.
    bool beyond_own_allowance = false;
    Trust trust = Trust::confirmed;
    BLOCKSMITH_FIELDS(required(name), required(status), sparse(detail), sparse(numerical_failures), other_failures,
                      sparse(seconds), sparse(beyond_own_allowance), trust)

    bool operator==(const Case&) const = default;
};

constexpr std::size_t max_cases = 1'000'000;
Error too_many_cases();

/// Adding one beyond `max_cases` throws an input error.
class Cases : public std::vector<Case> {
public:
    void push_back(Case test) { emplace_back(std::move(test)); }
    Case& emplace_back(Case test);
};

/// One run of a runner.
struct Report {
    Cases cases;
    Strings left_out;         ///< from a runner that lists nothing beforehand: the tests that it excluded
    std::string broken;       ///< why the cases are not the whole story: "wrote no results"
    bool found_none = false;  ///< the exit status says only that there was no test to run
    /// No test is to blame for `broken`, and it may not show again without them. So --resume repeats them all.
    bool taints_results = false;
    /// The failed cases for which a time limit of the runner's own has ended it. It is run again without them.
    Strings hung;
};

struct Listed {
    std::string name;
    bool is_test = true;  ///< Bazel can exclude other targets too
    Strings ties;         ///< tests that share one go to the same part; a test's own name is one of them
};
using Listing = std::vector<Listed>;
using Names = std::set<std::string>;

struct Selection {
    Strings excluded;                  ///< patterns
    const Listing* listing = nullptr;  ///< null if the tests are not known
    Strings only;                      ///< if there are any: just these tests, one at a time
    /// Whole names, and perhaps very many: the tests that have a result, and the listed ones of other parts. If that
    /// leaves no test, the command must still succeed, or its report say `found_none`.
    Names left_out;
    double time_limit_seconds = 0;  ///< for each test; 0: none

    bool excludes(const std::string& test) const { return matches_any(excluded, test); }
    /// The listed tests that are neither excluded nor left out.
    Strings remaining() const;
};

struct Abilities {
    bool selects = true;         ///< if not, it runs all its tests whatever the selection
    bool leaves_out = false;     ///< it heeds Selection::left_out
    bool needs_listing = false;  ///< for that
    bool splits = false;         ///< it lists its tests, and several runs can share the build directory
    /// It applies patterns itself and fills Report::left_out, so exclusions need no listing.
    bool excludes_unlisted = false;
    /// It ends a test at Selection::time_limit_seconds itself, and gives it the detail `timed_out`. If not, the command
    /// is ended once a test has been started for so long, and is run again without the tests that have results.
    bool limits_time = false;
    /// Its tests share a process, which may still fail after the last of them.
    bool shares_process = false;
};

/// Takes what a runner says while it runs.
class Feed {
public:
    virtual ~Feed() = default;

    /// So many tests are in this run.
    virtual void expect(std::size_t count) = 0;
    /// From a runner that knows only its files beforehand.
    virtual void expect_files(std::size_t left) = 0;
    /// Its time limit runs from then on.
    virtual void started(const std::string& test, double seconds_ago) = 0;
    /// Its time limit no longer runs, although it has no result yet.
    virtual void paused(const std::string& test) = 0;
    /// It is stored at once, so it should be what read_report() will say. It may come again with another trust.
    virtual void ended(Case test) = 0;
};

/// Reads a running command for a Feed. If it throws, it is not called again.
class Follower {
public:
    virtual ~Follower() = default;

    /// Reads what is new in the runner's files. A new follower is also shown those that a kill has left.
    virtual void look() {}
    /// A line that the command has printed.
    virtual void hear(const std::string& /*line*/) {}
};

class Driver {
public:
    virtual ~Driver() = default;

    virtual bool matches(const std::string& pattern, const std::string& test) const {
        return matches_wildcard(pattern, test);
    }
    virtual Abilities abilities() const { return {}; }
    /// What the listing has for the test of a result, if it names something larger, such as its file.
    virtual std::string listed_name(const std::string& test) const { return test; }
    /// Writes the names of the tests to `file`. Empty if the run itself tells what it left out.
    virtual std::string listing_command(const std::string& /*file*/) const { return {}; }
    /// The same with the tests' ties.
    virtual std::string listing_command_for_parts(const std::string& file) const { return listing_command(file); }
    /// The same without the command's own choice of tests. Empty if that makes no difference.
    virtual std::string unfiltered_listing_command(const std::string& /*file*/) const { return {}; }
    virtual Listing read_listing(const std::string& /*file*/) const { return {}; }

    /// Puts into `folder` what the command needs there; also before a listing, whose file is in it. Long lists belong
    /// there too, since a command may have only 128 KiB.
    virtual void prepare(const Selection& /*selection*/, const std::string& /*folder*/) const {}
    /// Reports into `folder`, unless that is empty.
    virtual std::string command(const Selection& selection, const std::string& folder) const = 0;
    /// Null if the results are known only at the end. The arguments outlive it.
    virtual std::unique_ptr<Follower> follow(const Selection& /*selection*/, const std::string& /*folder*/,
                                             Feed& /*feed*/) const {
        return nullptr;
    }
    /// May throw if a report is damaged. If it is broken, what the follower has found fills its gaps.
    virtual Report read_report(const std::string& folder, const ShellResult& result) const = 0;
};

std::unique_ptr<Driver> ctest_driver(const Suite& suite);
std::unique_ptr<Driver> bazel_driver(const Suite& suite);
std::unique_ptr<Driver> pytest_driver(const Suite& suite);
std::unique_ptr<Driver> pytorch_driver(const Suite& suite);
std::unique_ptr<Driver> googletest_driver(const Suite& suite);
std::unique_ptr<Driver> automake_driver(const Suite& suite);
std::unique_ptr<Driver> tap_driver(const Suite& suite);
std::unique_ptr<Driver> cargo_driver(const Suite& suite);
std::unique_ptr<Driver> go_driver(const Suite& suite);
std::unique_ptr<Driver> lit_driver(const Suite& suite);
std::unique_ptr<Driver> dejagnu_driver(const Suite& suite);

/// "//a:a" for "//a", and without the "@" that newer Bazels put before the main repository.
std::string full_label(std::string_view label);

/// From the file that --build_event_json_file names.
Report read_bazel_events(const std::string& path);
/// The same, line by line while it grows.
std::function<void(const std::string&)> bazel_event_reader(Feed& feed);

}  // namespace blocksmith::suites
