#pragma once

#include "host/host.hpp"
#include "settings/settings.hpp"
#include "suites/results.hpp"
#include "system/secrets.hpp"

namespace blocksmith::report {

enum class Status { success, failed, skipped };

/// What the base commit says about a failure.
enum class Verdict { not_compared, regression, already_failing, flaky, undecided };

struct TestVerdict {
    std::string test;
    Verdict verdict = Verdict::not_compared;
};

struct Comparison {
    Verdict verdict = Verdict::not_compared;  ///< of the build: the gravest of its failures
    std::string why;
    std::vector<TestVerdict> tests;

    Verdict verdict_on(std::string_view test) const;
};

/// How one package's build ended.
struct Build {
    std::string module;
    std::string file;  ///< its recipe
    Status status = Status::skipped;
    std::string why;   ///< it was skipped, or needed no build after all
    std::string step;  ///< in which it failed
    std::optional<Error> error;
    suites::Results tests;
    List probes;  ///< {name, status, detail}
    std::string log;
    double seconds = 0;
    std::string name;  ///< of the software, and its version; empty if not known
    std::string version;
    Comparison comparison;
    std::size_t unnamed_passes = 0;  ///< tests that a report counts as passed without naming them
    /// Of a partial build: "stopped", which is skipped, or "extended", "module written" or "checked", which succeed.
    std::string outcome;
};

/// Whether it did what was asked, which may have been to stop.
bool went_as_asked(const Build& build);
/// For the console: "installed", "failed", "stopped" and so on.
std::string verb_for(const Build& build);

/// The commit that was tested.
struct Change {
    std::string repo;
    std::int64_t pr = 0;  ///< 0 for a commit alone
    std::string commit;
    std::string base;
    BLOCKSMITH_FIELDS(repo, pr, commit, base)
};

struct Report {
    host::Host host;
    std::vector<Build> builds;
    std::string time;  ///< when it was written: 2024-05-17T09:30:00Z
    std::string blocksmith;
    std::string author;           ///< an account on the forge
    std::vector<Change> changes;  ///< the first is the one under test; the others gave easyblocks
    Dict settings;                ///< texts, as are the next; both from allow-lists
    Dict environment;
};

/// Whether it failed for another reason than tests that it names.
bool failed_beyond_tests(const Build& build);

const char* to_text(Status status);
/// As in JSON: "already-failing". Empty if there was no comparison.
const char* to_text(Verdict verdict);
Value to_value(const Report& report);

/// Adds the time, the release and those settings and variables that bear on results and never hold a secret.
void describe_run(Report& report, const Settings& settings, const Environment& environment);
Report redacted(const Report& report, const Redactor& redactor);
/// The same in place, for only those builds of which a matrix shows more than the status.
void redact_failures(Report& report, const Redactor& redactor);

/// Throws an input error unless the file's name tells a format and its folder exists.
void check_report_file(const std::string& path);
/// JSON, Markdown or JUnit, by the ending of the name.
void write_report(const Report& report, const std::string& path);

}  // namespace blocksmith::report
