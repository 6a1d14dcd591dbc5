#include "report/report.hpp"

#include "report/formats.hpp"
#include "report/reader.hpp"
#include "settings/installation.hpp"
#include "system/clock.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <cmath>

namespace blocksmith::report {
namespace {

constexpr const char* reported_variables[] = {"LOADEDMODULES",        "LMOD_VERSION",       "CUDA_VISIBLE_DEVICES",
                                              "ROCR_VISIBLE_DEVICES", "SLURM_CLUSTER_NAME", "SLURM_JOB_PARTITION",
                                              "SLURM_CPUS_PER_TASK"};

// A report has less of an error than a worker tells, and what only a report knows.
Value as_reported(const BuildResult& build) {
    Dict value = std::move(encode(build).as_dict());
    value.set("seconds", std::round(build.seconds * 1000) / 1000);
    value.find("tests")->set("passed", build.tests.passed() + build.unnamed_passes);
    if (build.outcome == Outcome::whole) value.erase("outcome");
    if (build.error)
        value.set("error",
                  Dict{{"step", build.step}, {"message", build.error->message}, {"context", build.error->context}});
    if (build.comparison.verdict != Verdict::not_compared) value.set("comparison", encode(build.comparison));
    return value;
}

}  // namespace

Value to_value(const Report& report) {
    Dict value{{"format", report_format}, {"blocksmith", report.blocksmith}, {"time", report.time}};
    if (!report.author.empty()) value.set("author", report.author);
    List changes;
    for (const Change& change : report.changes) {
        changes.emplace_back(Dict{{"repo", change.repo}, {"commit", change.commit}});
        if (change.pr > 0) changes.back().set("pr", change.pr);
        if (!change.base.empty()) changes.back().set("base", change.base);
    }
    if (!changes.empty()) value.set("changes", changes);
    value.update({{"host", encode(report.host)}, {"settings", report.settings}, {"environment", report.environment}});
    List builds;
    for (const BuildResult& build : report.builds) builds.push_back(as_reported(build));
    value.append("builds", std::move(builds));
    return value;
}

void describe_run(Report& report, const Settings& settings, const Environment& environment) {
    report.time = utc_now();
    report.blocksmith = Installation::version();
    for (const SettingKey key : settings_with(Trait::reported)) {
        if (settings.is_default(key)) continue;
        const Value& value = settings.value(key);
        report.settings.set(key->name, value.is_list() ? join(value.texts(), ",") : to_display(value));
    }
    for (const char* name : reported_variables) {
        if (environment.contains(name)) report.environment.set(name, value_of(environment, name));
    }
}

void check_report_file(const std::string& path) {
    if (!path.ends_with(".json") && !path.ends_with(".md") && !path.ends_with(".xml"))
        throw Error::input("the name of a report must end in .json, .md or .xml", {path});
    if (!is_directory(parent_path(absolute_path(path))))
        throw Error::input("the directory for this report does not exist", {path});
    if (is_directory(path)) throw Error::input("this is a directory, not a name for a report", {path});
}

void write_report(const Report& report, const std::string& path) {
    write_file_atomically(path, path.ends_with(".md")    ? to_markdown(report)
                                : path.ends_with(".xml") ? to_junit(report)
                                                         : to_pretty_json(to_value(report)));
}

}  // namespace blocksmith::report
