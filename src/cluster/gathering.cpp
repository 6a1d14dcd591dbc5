#include "cluster/tracking.hpp"

#include "report/reader.hpp"
#include "system/files.hpp"

#include <utility>

namespace blocksmith::cluster {
namespace {

using report::BuildResult;
using report::Report;
using report::Status;

BuildResult stand_in_for(const Task& task, const TaskStatus& status) {
    BuildResult build{.module = task.name, .file = task.recipe, .why = status.why, .log = task.output};
    if (status.outcome == Outcome::succeeded) build.status = Status::success;
    if (status.outcome == Outcome::cancelled) build.why = "its job was cancelled";
    if (status.outcome == Outcome::unsubmitted) build.why = "it was not submitted";
    if (status.outcome == Outcome::failed) {
        build.status = Status::failed;
        build.step = "job";
        build.error = Error::failure(std::exchange(build.why, ""));
    }
    return build;
}

Report gather(const Submission& submission, const TaskStatuses& statuses, const std::string& type,
              const PlannedNodeType& planned) {
    Report whole{planned.host};
    std::vector<BuildResult> builds;
    Strings nodes;
    for (std::size_t index = 0; index < statuses.size(); ++index) {
        const Task& task = submission.tasks[index];
        const TaskStatus& status = statuses[index];
        if (task.node_type != type) continue;
        const std::string file = submission.file_of(task, "report.json");
        if (!is_file(file) || status.outcome == Outcome::cancelled) {
            builds.push_back(stand_in_for(task, status));
            continue;
        }
        Report part = report::read_report(file);
        for (BuildResult& build : part.builds) {
            if (build.error && task.state != JobState::failed && task.state != JobState::forgotten)
                build.error->context.push_back("job " + task.job + ": " + status.why);
            builds.push_back(std::move(build));
        }
        if (!status.node.empty() && !contains(nodes, status.node)) nodes.push_back(status.node);
        if (part.time >= whole.time) whole = std::move(part);
    }
    for (const std::string& module : planned.installed)
        builds.push_back({.module = module, .why = "already installed"});
    whole.builds = std::move(builds);
    if (!type.empty()) whole.host.name = type;
    whole.host.notes.push_back(nodes.empty() ? "no job has reported its hardware"
                                             : "the jobs ran on " + join(nodes, ", "));
    return whole;
}

}  // namespace

std::vector<Report> gather_reports(const Submission& submission, const TaskStatuses& statuses) {
    std::vector<Report> reports;
    for (const auto& [type, planned] : submission.node_types) {
        Report& report = reports.emplace_back(gather(submission, statuses, type, planned));
        if (report.time.empty()) describe_run(report, Settings(), {});
        report.changes = submission.changes;
    }
    return reports;
}

}  // namespace blocksmith::cluster
