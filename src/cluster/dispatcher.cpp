#include "cluster/dispatcher.hpp"

#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <algorithm>
#include <random>
#include <utility>

namespace blocksmith::cluster {
namespace {

// A job's tag is blocksmith:WORK:INPUTS_TERMS:STEM:TOKEN. Its start finds the same work, whoever has queued it.

std::string work_prefix(const Work& work) {
    return std::string(tag_prefix) + sha256_of_text(work.place + "\n" + work.task.title()).substr(0, 16) + ":";
}

std::string inputs_prefix(const Work& work) {
    return work_prefix(work) + sha256_of_text(work.inputs).substr(0, 8);
}

std::string terms_prefix(const Work& work) {
    return inputs_prefix(work) + (work.terms.empty() ? "" : "_" + sha256_of_text(work.terms).substr(0, 8)) + ":";
}

}  // namespace

Dispatcher::Dispatcher(Submission& submission, const Slurm& slurm, std::map<std::string, Queue> queues, Policy policy,
                       std::string output_folder)
    : submission_(submission),
      slurm_(slurm),
      queues_(std::move(queues)),
      policy_(policy),
      output_folder_(std::move(output_folder)),
      token_(std::to_string(std::random_device()())) {
    submission_.always_run = policy.always_run;
    for (auto& each : queues_) std::erase_if(each.second, [](const auto& job) { return job.second.tag.empty(); });
}

std::vector<QueuedJob> Dispatcher::live_jobs(const Work& work, const std::string& prefix) {
    const std::string& cluster = work.task.cluster;
    // A stack's entry may name a further one.
    if (!queues_.contains(cluster)) queues_.emplace(cluster, slurm_.queue(cluster));
    std::vector<QueuedJob> jobs;
    for (const auto& [id, job] : queues_.at(cluster)) {
        if (job.tag.starts_with(prefix) && job.is_alive()) jobs.push_back(job);
    }
    return jobs;
}

std::string Dispatcher::rival_of(const Work& work) {
    if (!live_jobs(work, terms_prefix(work)).empty()) return "";
    const std::vector<QueuedJob> rivals = live_jobs(work, inputs_prefix(work));
    return rivals.empty() ? "" : rivals.front().id;
}

bool Dispatcher::take_over(Work& work, const std::string& prefix) {
    Task& task = work.task;
    for (const QueuedJob& job : live_jobs(work, prefix)) {
        if (parse_integer(job.id) < parse_integer(task.job)) continue;
        task.comment = job.tag;
        task.job = job.id;
        task.was_queued = true;
    }
    if (!task.was_queued) return false;
    static const Pattern stem(R"(:(s\d+/\d+):\d+\z)");
    if (const auto match = stem.search(task.comment)) {
        const std::string order = submission_.file_of({.stem = (*match)[1]}, "order.json");
        if (is_file(order) && read_stored<Order>(order).comment == task.comment) task.stem = (*match)[1];
    }
    if (!task.stem.empty()) submission_.reload(task);
    return true;
}

std::size_t Dispatcher::append(Work work) {
    Task& task = work.task;
    if (task.stem.empty()) task.stem = submission_.id() + "/" + std::to_string(works_.size());
    if (task.comment.empty()) task.comment = terms_prefix(work) + task.stem + ":" + token_;
    submission_.tasks.push_back(task);
    works_.push_back(std::move(work));
    return works_.size() - 1;
}

std::size_t Dispatcher::add(Work work) {
    // A queued job waits for jobs of its own. If one of those has failed, Slurm is about to cancel it.
    const bool can_succeed = std::ranges::all_of(work.task.needs, [&](std::size_t need) {
        return submission_.tasks[need].was_queued || is_file(submission_.tasks[need].module_file);
    });
    std::vector<Work> stages = std::exchange(work.stages, {});
    // A job that is queued has its stages ahead of it, or behind it.
    if ((can_succeed && take_over(work, terms_prefix(work))) || stages.empty()) return append(std::move(work));
    stages.front().task.needs = work.task.needs;
    const std::size_t build = append(std::move(stages.front()));
    work.task.needs = {build};
    for (std::size_t part = 1; part < stages.size(); ++part) {
        stages[part].task.needs = {build};
        work.task.needs.push_back(append(std::move(stages[part])));
    }
    return append(std::move(work));
}

std::optional<std::size_t> Dispatcher::add_if_queued(Work work) {
    if (!take_over(work, work_prefix(work))) return std::nullopt;
    return append(std::move(work));
}

Strings Dispatcher::jobs_before(const Task& task) const {
    Strings ids;
    for (const std::size_t need : task.needs) {
        const Task& needed = submission_.tasks[need];
        if (!needed.ended && !needed.job.empty()) ids.push_back(needed.job);
    }
    return ids;
}

Submitted Dispatcher::submit(std::size_t index) {
    Task& task = submission_.tasks[index];
    Work& work = works_[index];
    const std::string order = submission_.file_of(task, "order.json");
    work.order.comment = task.comment;
    if (!is_file(order)) write_file(submission_.file_of(task, "rules.json"), stored_text(encode(work.rules)), 0600);
    if (!is_file(order)) write_stored(order, encode(work.order));
    make_directories(output_folder_);

    const std::string output = join_path(output_folder_, task.job_name());
    Strings options = work.resources;
    options.insert(options.end(), {"--job-name=" + task.job_name(), "--comment=" + task.comment, "--export=ALL",
                                   "--output=" + replace_all(output, "%", "%%") + "-%j.out"});
    if (const Strings ids = jobs_before(task); !ids.empty()) {
        options.push_back((policy_.always_run ? "--dependency=afterany:" : "--dependency=afterok:") + join(ids, ":"));
        options.emplace_back("--kill-on-invalid-dep=yes");
    }
    const std::string script = join_path(submission_.folder(), script_name(task.comment));
    write_file(script, "#!/bin/sh\nexec " + work.program + " jobs run " + shell_quote(order) + "\n", 0600);
    Submitted answer = slurm_.submit(options, script, work.environment);
    if (answer.id.empty()) return answer;
    task.job = answer.id;
    if (!answer.cluster.empty()) task.cluster = answer.cluster;
    task.output = output + "-" + answer.id + ".out";
    submission_.save(task);
    return answer;
}

std::optional<Holdup> Dispatcher::submit_rest() {
    TaskStatuses statuses = statuses_of(submission_);
    for (std::size_t index = 0; index < works_.size() && !submission_.is_cancelled();) {
        const Task& task = submission_.tasks[index];
        if (statuses[index].outcome != Outcome::unsubmitted) {
            ++index;
            continue;
        }
        if (policy_.max_jobs > 0 &&
            std::cmp_greater_equal(std::ranges::count_if(statuses, &TaskStatus::is_queued), policy_.max_jobs))
            return Holdup{"--job-max-jobs is " + std::to_string(policy_.max_jobs), true};
        for (const std::size_t need : task.needs) {
            const Task& needed = submission_.tasks[need];
            if (needed.ended || needed.cluster == task.cluster) continue;
            // Slurm would take its id for that of a job on the same cluster.
            return Holdup{
                task.title() + " needs " + needed.title() + ", which is queued on the cluster " + needed.cluster, true};
        }
        const Strings before = jobs_before(task);
        const Submitted answer = submit(index);
        if (!answer.id.empty()) {
            statuses[index] = {Outcome::pending};
            continue;
        }
        // Slurm refuses to wait for a job that has failed, or that it has forgotten.
        refresh(submission_, slurm_);
        statuses = statuses_of(submission_);
        if (task.job.empty() && jobs_before(task) == before)
            return Holdup{"sbatch refused " + task.job_name() + ": " + answer.refusal, answer.is_limit};
    }
    // One may have been accepted just as the others were cancelled.
    if (submission_.is_cancelled()) cancel(submission_, slurm_);
    return std::nullopt;
}

}  // namespace blocksmith::cluster
