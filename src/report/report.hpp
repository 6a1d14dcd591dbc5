#pragma once

#include "host/host.hpp"
#include "suites/results.hpp"

namespace blocksmith::report {

enum class Status { success, failed, skipped };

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
};

struct Report {
    host::Host host;
    std::vector<Build> builds;
};

const char* to_text(Status status);
Value to_value(const Report& report);

/// Throws an input error unless the file's name tells a format and its folder exists.
void check_report_file(const std::string& path);
void write_report(const Report& report, const std::string& path);

}  // namespace blocksmith::report
