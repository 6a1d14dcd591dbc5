#pragma once

#include "host/host.hpp"
#include "report/build_result.hpp"
#include "settings/settings.hpp"
#include "system/secrets.hpp"

namespace blocksmith::report {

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
    std::vector<BuildResult> builds;
    std::string time;  ///< when it was written: 2024-05-17T09:30:00Z
    std::string blocksmith;
    std::string author;           ///< an account on the forge
    std::vector<Change> changes;  ///< the first is the one under test; the others gave easyblocks
    Dict settings;                ///< texts, as are the next; both from allow-lists
    Dict environment;
};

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
