#pragma once

#include "suites/suite.hpp"
#include "system/lists.hpp"

#include <algorithm>
#include <memory>

// What differs between runners. A driver makes commands and reads files; it runs nothing.

namespace blocksmith::suites {

struct Case {
    std::string name;
    Status status = Status::passed;
    std::string detail;
    /// What it counts for if it has failed.
    std::int64_t numerical_failures = 0;
    std::int64_t other_failures = 1;
};

constexpr std::size_t max_cases = 1'000'000;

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
};

struct Listed {
    std::string name;
    bool is_test = true;  ///< Bazel can exclude other targets too
};
using Listing = std::vector<Listed>;

struct Selection {
    Strings excluded;                  ///< patterns
    const Listing* listing = nullptr;  ///< null if the tests are not known
    Strings only;                      ///< if there are any: just these tests, one at a time

    bool excludes(const std::string& test) const { return matches_any(excluded, test); }
};

class Driver {
public:
    virtual ~Driver() = default;

    virtual bool matches(const std::string& pattern, const std::string& test) const {
        return matches_wildcard(pattern, test);
    }
    /// If not, it runs them all whatever the selection.
    virtual bool selects_tests() const { return true; }
    /// Writes the names of the tests to `file`. Empty if the run itself tells what it left out.
    virtual std::string listing_command(const std::string& /*file*/) const { return {}; }
    /// The same without the command's own choice of tests. Empty if that makes no difference.
    virtual std::string unfiltered_listing_command(const std::string& /*file*/) const { return {}; }
    virtual Listing read_listing(const std::string& /*file*/) const { return {}; }

    /// Puts into `folder` what the command needs there.
    virtual void prepare(const std::string& /*folder*/) const {}
    /// Reports into `folder`, unless that is empty.
    virtual std::string command(const Selection& selection, const std::string& folder) const = 0;
    /// May throw if a report is damaged.
    virtual Report read_report(const std::string& folder, const ShellResult& result) const = 0;
};

std::unique_ptr<Driver> ctest_driver(const Suite& suite);
std::unique_ptr<Driver> bazel_driver(const Suite& suite);
std::unique_ptr<Driver> pytest_driver(const Suite& suite);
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

}  // namespace blocksmith::suites
