#include "report/report.hpp"

#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <cmath>

namespace blocksmith::report {
namespace {

constexpr int report_format = 1;

Value to_value(const Build& build) {
    Dict value{{"module", build.module},          {"file", build.file},
               {"status", to_text(build.status)}, {"seconds", std::round(build.seconds * 1000) / 1000},
               {"tests", to_value(build.tests)},  {"probes", build.probes}};
    if (!build.why.empty()) value.set("why", build.why);
    if (!build.log.empty()) value.set("log", build.log);
    if (build.error)
        value.set("error",
                  Dict{{"step", build.step}, {"message", build.error->message}, {"context", build.error->context}});
    return value;
}

}  // namespace

const char* to_text(Status status) {
    return status == Status::success ? "success" : status == Status::failed ? "failed" : "skipped";
}

Value to_value(const Report& report) {
    List builds;
    for (const Build& build : report.builds) builds.push_back(to_value(build));
    return Dict{{"format", report_format}, {"host", to_value(report.host)}, {"builds", builds}};
}

void check_report_file(const std::string& path) {
    if (!path.ends_with(".json")) throw Error::input("the name of a report must end in .json", {path});
    if (!is_directory(parent_path(path))) throw Error::input("the folder for this report does not exist", {path});
}

void write_report(const Report& report, const std::string& path) {
    write_file_atomically(path, to_pretty_json(to_value(report)));
}

}  // namespace blocksmith::report
