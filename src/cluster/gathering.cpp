#include "cluster/gathering.hpp"

#include "report/reader.hpp"
#include "system/files.hpp"

#include <utility>

namespace blocksmith::cluster {
namespace {

using report::Build;
using report::Report;
using report::Status;

Build stand_in_for(const Task& task, const Standing& standing) {
    Build build{.module = task.name, .file = task.recipe, .why = standing.why, .log = task.output};
    if (standing.outcome == Outcome::succeeded) build.status = Status::success;
    if (standing.outcome == Outcome::cancelled) build.why = "its job was cancelled";
    if (standing.outcome == Outcome::unsubmitted) build.why = "it was not submitted";
    if (standing.outcome == Outcome::failed) {
        build.status = Status::failed;
        build.step = "job";
        build.error = Error::failure(std::exchange(build.why, ""));
    }
    return build;
}

Report gather(const Submission& submission, const Standings& standings, const std::string& type, const Value& planned) {
    Report whole{host::host_from_value(planned["host"])};
    std::vector<Build> builds;
    Strings nodes;
    for (std::size_t index = 0; index < standings.size(); ++index) {
        const Task& task = submission.tasks[index];
        const Standing& standing = standings[index];
        if (task.node_type != type) continue;
        const std::string file = submission.file_of(task, "report.json");
        if (!is_file(file) || standing.outcome == Outcome::cancelled) {
            builds.push_back(stand_in_for(task, standing));
            continue;
        }
        Report part = report::read_report(file);
        for (Build& build : part.builds) {
            if (build.error && task.state != "FAILED" && task.state != "FORGOTTEN")
                build.error->context.push_back("job " + task.job + ": " + standing.why);
            builds.push_back(std::move(build));
        }
        if (!standing.node.empty() && !contains(nodes, standing.node)) nodes.push_back(standing.node);
        if (part.time >= whole.time) whole = std::move(part);
    }
    for (const std::string& module : planned["installed"].texts())
        builds.push_back({.module = module, .why = "already installed"});
    whole.builds = std::move(builds);
    if (!type.empty()) whole.host.name = type;
    whole.host.notes.push_back(nodes.empty() ? "no job has reported its hardware"
                                             : "the jobs ran on " + join(nodes, ", "));
    return whole;
}

}  // namespace

std::vector<Report> gather_reports(const Submission& submission, const Standings& standings) {
    std::vector<Report> reports;
    for (const auto& [type, planned] : submission.node_types) {
        Report& report = reports.emplace_back(gather(submission, standings, type, planned));
        if (report.time.empty()) describe_run(report, Settings(), {});
        report.changes.clear();
        for (const Value& change : submission.changes) {
            report.changes.push_back({change["repo"].as_text(), change["pr"].as_integer(), change["commit"].as_text(),
                                      change["base"].as_text()});
        }
    }
    return reports;
}

}  // namespace blocksmith::cluster
