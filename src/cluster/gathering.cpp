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
        if (!task.stage.empty()) build.why = task.stage + ": " + build.why;
        build.error = Error::failure(std::exchange(build.why, ""));
    }
    return build;
}

/// The task that says how a package has fared: its last, unless that never ran because a stage of it was lost.
std::size_t telling_task(const Submission& submission, const TaskStatuses& statuses, std::size_t index) {
    if (statuses[index].outcome != Outcome::skipped) return index;
    const Task& task = submission.tasks[index];
    for (const std::size_t need : task.needs) {
        const bool is_stage = !submission.tasks[need].stage.empty();
        if (is_stage && statuses[need].is_lost() && statuses[need].outcome != Outcome::skipped) return need;
    }
    return index;
}

Report gather(const Submission& submission, const TaskStatuses& statuses, const std::string& type,
              const PlannedNodeType& planned) {
    Report whole{planned.host};
    std::vector<BuildResult> builds;
    Strings nodes;
    for (std::size_t last = 0; last < statuses.size(); ++last) {
        if (submission.tasks[last].node_type != type) continue;
        const std::string& node = statuses[last].node;
        if (!node.empty() && !contains(nodes, node)) nodes.push_back(node);
        if (!submission.tasks[last].stage.empty()) continue;
        const std::size_t index = telling_task(submission, statuses, last);
        const Task& task = submission.tasks[index];
        const TaskStatus& status = statuses[index];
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
