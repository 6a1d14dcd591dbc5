#include "cluster/tracking.hpp"

#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::cluster {
namespace {

TaskStatus ended_in_slurm(const Task& task, const std::optional<RunRecord>& run) {
    if (run && run->has_succeeded()) return {Outcome::succeeded, run->remark};
    switch (task.state) {
        case JobState::cancelled: return {Outcome::cancelled};
        case JobState::timeout: return {Outcome::failed, "it ran out of time; see --job-max-walltime"};
        case JobState::out_of_memory: return {Outcome::failed, "it ran out of memory; see --job-memory"};
        case JobState::node_fail: return {Outcome::failed, "its node failed"};
        case JobState::preempted: return {Outcome::failed, "it was preempted"};
        default: break;
    }
    if (run && run->finished) return {Outcome::failed, run->why};
    // Another user's job leaves us no files, and a shared file system may show ours late.
    if (task.state == JobState::completed) return {Outcome::succeeded};
    if (task.state != JobState::forgotten)
        return {Outcome::failed, "it left no result, and Slurm says " + encode(task.state).as_text()};
    if (task.was_queued && !run && is_file(task.module_file)) return {Outcome::succeeded};
    return {Outcome::failed, std::string("it left no result, and Slurm has forgotten it; ") +
                                 (run ? "it was killed" : "it may never have started")};
}

TaskStatus status_of(const Submission& submission, const Task& task, const TaskStatuses& earlier) {
    if (!task.job.empty() && !task.ended) {
        if (task.state != JobState::pending) return {Outcome::running, "", task.detail};
        const std::string reason = replace_all(replace_all(task.detail, "(", ""), ")", "");
        return {Outcome::pending, reason == "None" ? "" : reason};
    }
    const std::string run_file = submission.file_of(task, "run.json");
    const auto run = is_file(run_file) ? std::optional(read_stored<RunRecord>(run_file)) : std::nullopt;
    TaskStatus status = task.ended ? ended_in_slurm(task, run) : TaskStatus();
    if (run) status.node = run->node;
    if (run || status.outcome == Outcome::succeeded) return status;

    const bool is_cancelled = submission.is_cancelled();
    for (const std::size_t need : submission.always_run ? std::vector<std::size_t>() : task.needs) {
        const TaskStatus& needed = earlier[need];
        if (needed.outcome == Outcome::skipped) return {Outcome::skipped, needed.why};
        if (!needed.is_lost() || (is_cancelled && needed.outcome == Outcome::cancelled)) continue;
        return {Outcome::skipped, "it needs " + submission.tasks[need].title() + ", which " +
                                      (needed.outcome == Outcome::failed ? "failed" : "was cancelled")};
    }
    return is_cancelled && (task.job.empty() || task.state == JobState::forgotten) ? TaskStatus{Outcome::cancelled}
                                                                                   : status;
}

const QueuedJob* job_of(const Task& task, const Queue& queue) {
    if (const auto found = queue.find(task.job); found != queue.end()) {
        const QueuedJob& job = found->second;
        if (job.tag.empty() ? job.name == task.job_name() : job.tag == task.comment) return &job;
    }
    if (!task.job.empty()) return nullptr;
    // sbatch may fail to answer although the job was accepted.
    const auto found = std::ranges::find_if(queue, [&](const auto& each) { return each.second.tag == task.comment; });
    return found == queue.end() ? nullptr : &found->second;
}

}  // namespace

std::string counts_text(const TaskStatuses& statuses) {
    std::map<Outcome, int> counts;
    for (const TaskStatus& status : statuses) ++counts[status.outcome];
    Strings parts;
    for (const auto& [outcome, count] : counts) parts.push_back(std::to_string(count) + " " + enum_name(outcome));
    return parts.empty() ? "nothing to do" : join(parts, ", ");
}

void refresh(Submission& submission, const Slurm& slurm) {
    std::vector<Task>& tasks = submission.tasks;
    if (std::ranges::all_of(tasks, &Task::ended)) return;
    // Before the question, so that no job is known that the answer could not have.
    for (Task& task : tasks) {
        if (task.job.empty()) submission.reload(task);
    }
    std::map<std::string, Queue> queues;
    for (Task& task : tasks) {
        if (task.ended) continue;
        if (!queues.contains(task.cluster)) queues.emplace(task.cluster, slurm.queue(task.cluster));
        const QueuedJob* job = job_of(task, queues.at(task.cluster));
        const bool is_new = task.job.empty();
        if (is_new && !job) continue;
        if (job) {
            task.job = job->id;
            task.state = job->state;
            task.detail = job->detail;
        } else {
            submission.reload(task);
            if (!QueuedJob{task.job, task.state}.has_ended()) task.state = JobState::forgotten;
        }
        task.ended = !job || job->has_ended();
        if (task.ended || is_new) submission.save(task);
    }
}

TaskStatuses statuses_of(const Submission& submission) {
    TaskStatuses statuses;
    for (const Task& task : submission.tasks) statuses.push_back(status_of(submission, task, statuses));
    return statuses;
}

void cancel(Submission& submission, const Slurm& slurm) {
    submission.mark_cancelled();
    refresh(submission, slurm);
    std::vector<Task> ours;
    std::map<std::string, Strings> ids;  // by cluster
    for (const Task& task : submission.tasks) {
        if (task.job.empty() || task.ended || !is_file(submission.file_of(task, "order.json"))) continue;
        ours.emplace_back(task).state = JobState::cancelled;
        ids[task.cluster].push_back(task.job);
    }
    // Dependents first, so that none starts meanwhile.
    for (const auto& [cluster, jobs] : ids) slurm.cancel(cluster, {jobs.rbegin(), jobs.rend()});
    for (const Task& task : ours) submission.save(task);
    refresh(submission, slurm);
}

}  // namespace blocksmith::cluster
