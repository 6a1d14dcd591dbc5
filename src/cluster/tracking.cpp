#include "cluster/tracking.hpp"

#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>
#include <array>

namespace blocksmith::cluster {
namespace {

constexpr const char* forgotten = "FORGOTTEN";

Standing ended_in_slurm(const Task& task, const Value& run) {
    static const Dict causes{{"TIMEOUT", "it ran out of time; see --job-max-walltime"},
                             {"OUT_OF_MEMORY", "it ran out of memory; see --job-memory"},
                             {"NODE_FAIL", "its node failed"},
                             {"PREEMPTED", "it was preempted"}};
    if (run["finished"].truthy() && !run["why"].truthy()) return {Outcome::succeeded, run["remark"].text_or()};
    if (task.state == "CANCELLED") return {Outcome::cancelled};
    if (causes.contains(task.state)) return {Outcome::failed, causes[task.state].as_text()};
    if (run["finished"].truthy()) return {Outcome::failed, run["why"].as_text()};
    // Another user's job leaves us no files, and a shared file system may show ours late.
    if (task.state == "COMPLETED") return {Outcome::succeeded};
    if (task.state != forgotten) return {Outcome::failed, "it left no result, and Slurm says " + task.state};
    if (task.was_queued && run.is_none() && is_file(task.module_file)) return {Outcome::succeeded};
    return {Outcome::failed, std::string("it left no result, and Slurm has forgotten it; ") +
                                 (run.is_none() ? "it may never have started" : "it was killed")};
}

Standing standing_of(const Submission& submission, const Task& task, const Standings& earlier) {
    if (!task.job.empty() && !task.has_ended) {
        const bool waits = task.state.empty() || task.state == "PENDING";
        if (!waits) return {Outcome::running, "", task.detail};
        const std::string reason = replace_all(replace_all(task.detail, "(", ""), ")", "");
        return {Outcome::pending, reason == "None" ? "" : reason};
    }
    const std::string run_file = submission.file_of(task, "run.json");
    const Value run = is_file(run_file) ? read_stored(run_file) : Value();
    Standing standing = task.has_ended ? ended_in_slurm(task, run) : Standing();
    standing.node = run["node"].text_or();
    if (!run.is_none() || standing.outcome == Outcome::succeeded) return standing;

    const bool is_cancelled = submission.is_cancelled();
    for (const std::size_t need : submission.always_run ? std::vector<std::size_t>() : task.needs) {
        const Standing& needed = earlier[need];
        if (needed.outcome == Outcome::skipped) return {Outcome::skipped, needed.why};
        if (!needed.is_lost() || (is_cancelled && needed.outcome == Outcome::cancelled)) continue;
        return {Outcome::skipped, "it needs " + submission.tasks[need].name + ", which " +
                                      (needed.outcome == Outcome::failed ? "failed" : "was cancelled")};
    }
    return is_cancelled && (task.job.empty() || task.state == forgotten) ? Standing{Outcome::cancelled} : standing;
}

const QueuedJob* job_of(const Task& task, const Queue& queue) {
    if (const auto found = queue.find(task.job); found != queue.end()) {
        const QueuedJob& job = found->second;
        if (job.tag.empty() ? job.name == task.job_name() : job.tag == task.tag) return &job;
    }
    if (!task.job.empty()) return nullptr;
    // sbatch may fail to answer although the job was accepted.
    const auto found =
        std::find_if(queue.begin(), queue.end(), [&](const auto& each) { return each.second.tag == task.tag; });
    return found == queue.end() ? nullptr : &found->second;
}

}  // namespace

const char* to_text(Outcome outcome) {
    constexpr std::array words{"unsubmitted", "pending", "running", "succeeded", "failed", "skipped", "cancelled"};
    return words.at(static_cast<std::size_t>(outcome));
}

void refresh(Submission& submission, const Slurm& slurm) {
    std::vector<Task>& tasks = submission.tasks;
    if (std::all_of(tasks.begin(), tasks.end(), [](const Task& task) { return task.has_ended; })) return;
    // Before the question, so that no job is known that the answer could not have.
    for (Task& task : tasks) {
        if (task.job.empty()) submission.reload(task);
    }
    std::map<std::string, Queue> queues;
    for (Task& task : tasks) {
        if (task.has_ended) continue;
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
            if (!QueuedJob{task.job, task.state}.has_ended()) task.state = forgotten;
        }
        task.has_ended = !job || job->has_ended();
        if (task.has_ended || is_new) submission.save(task);
    }
}

Standings standings_of(const Submission& submission) {
    Standings standings;
    for (const Task& task : submission.tasks) standings.push_back(standing_of(submission, task, standings));
    return standings;
}

void cancel(Submission& submission, const Slurm& slurm) {
    submission.mark_cancelled();
    refresh(submission, slurm);
    std::vector<const Task*> ours;
    std::map<std::string, Strings> ids;  // by cluster
    for (const Task& task : submission.tasks) {
        if (task.job.empty() || task.has_ended || !is_file(submission.file_of(task, "order.json"))) continue;
        ours.push_back(&task);
        ids[task.cluster].push_back(task.job);
    }
    // Dependents first, so that none starts meanwhile.
    for (const auto& [cluster, jobs] : ids) slurm.cancel(cluster, {jobs.rbegin(), jobs.rend()});
    for (const Task* task : ours) {
        Task noted = *task;
        noted.state = "CANCELLED";
        submission.save(noted);
    }
    refresh(submission, slurm);
}

void note_run(const std::string& run_file, const std::string& node, const std::optional<std::string>& why,
              const std::string& remark) {
    const Value run = Dict{{"format", submission_format},
                           {"node", node},
                           {"finished", why.has_value()},
                           {"why", why.value_or("")},
                           {"remark", remark}};
    write_file_atomically(run_file, to_pretty_json(run));
}

}  // namespace blocksmith::cluster
