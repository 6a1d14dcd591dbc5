#include "cluster/dispatcher.hpp"

#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>
#include <random>
#include <utility>

namespace blocksmith::cluster {
namespace {

// A job's comment is blocksmith:WORK:INPUTS:STEM:TOKEN. Its start finds the same work, whoever has queued it.

std::string work_prefix(const Work& work) {
    return std::string(comment_prefix) + sha256_of_text(work.place + "\n" + work.task.name).substr(0, 16) + ":";
}

std::string inputs_prefix(const Work& work) {
    return work_prefix(work) + sha256_of_text(work.inputs).substr(0, 8) + ":";
}

/// For Slurm's lists, and for a file.
std::string plain_name(const Task& task) {
    static const Pattern odd("[^A-Za-z0-9._+-]");
    return odd.replace_all(task.name.substr(0, 150), "-") + (task.node_type.empty() ? "" : "@" + task.node_type);
}

}  // namespace

Dispatcher::Dispatcher(Submission& submission, const Slurm& slurm, Queue queue, Policy policy,
                       std::string output_folder)
    : submission_(submission),
      slurm_(slurm),
      queue_(std::move(queue)),
      policy_(policy),
      output_folder_(std::move(output_folder)),
      token_(std::to_string(std::random_device()())) {
    submission_.always_run = policy.always_run;
}

bool Dispatcher::take_over(Work& work, const std::string& prefix) const {
    Task& task = work.task;
    for (auto each = queue_.lower_bound(prefix); each != queue_.end() && each->first.starts_with(prefix); ++each) {
        if (!each->second.is_alive() || parse_integer(each->second.id) < parse_integer(task.job)) continue;
        task.comment = each->first;
        task.job = each->second.id;
        task.was_queued = true;
    }
    if (!task.was_queued) return false;
    static const Pattern stem(R"(:(s\d+/\d+):\d+\z)");
    if (const auto match = stem.search(task.comment)) {
        const std::string order = submission_.file_of({.stem = (*match)[1]}, "order.json");
        if (is_file(order) && read_stored(order)["comment"] == task.comment) task.stem = (*match)[1];
    }
    if (!task.stem.empty()) submission_.reload(task);
    return true;
}

std::size_t Dispatcher::append(Work work) {
    Task& task = work.task;
    if (task.stem.empty()) task.stem = submission_.id() + "/" + std::to_string(works_.size());
    if (task.comment.empty()) task.comment = inputs_prefix(work) + task.stem + ":" + token_;
    submission_.tasks.push_back(task);
    works_.push_back(std::move(work));
    return works_.size() - 1;
}

std::size_t Dispatcher::add(Work work) {
    // A queued job waits for jobs of its own. If one of those has failed, Slurm is about to cancel it.
    const bool can_succeed = std::all_of(work.task.needs.begin(), work.task.needs.end(), [&](std::size_t need) {
        return submission_.tasks[need].was_queued || is_file(submission_.tasks[need].module_file);
    });
    if (can_succeed) take_over(work, inputs_prefix(work));
    return append(std::move(work));
}

std::optional<std::size_t> Dispatcher::add_if_queued(Work work) {
    if (queue_.empty() || !take_over(work, work_prefix(work))) return std::nullopt;
    return append(std::move(work));
}

Strings Dispatcher::jobs_before(const Task& task) const {
    Strings ids;
    for (const std::size_t need : task.needs) {
        const Task& needed = submission_.tasks[need];
        if (!needed.has_ended && !needed.job.empty()) ids.push_back(needed.job);
    }
    return ids;
}

Submitted Dispatcher::submit(std::size_t index) {
    Task& task = submission_.tasks[index];
    Work& work = works_[index];
    const std::string order = submission_.file_of(task, "order.json");
    work.order.update({{"format", submission_format}, {"comment", task.comment}});
    if (!is_file(order)) write_file_atomically(order, to_pretty_json(work.order));
    make_directories(output_folder_);

    const std::string output = join_path(output_folder_, plain_name(task));
    Strings options = work.resources;
    options.insert(options.end(), {"--job-name=" + plain_name(task), "--comment=" + task.comment, "--export=ALL",
                                   "--output=" + replace_all(output, "%", "%%") + "-%j.out"});
    if (const Strings ids = jobs_before(task); !ids.empty()) {
        options.push_back((policy_.always_run ? "--dependency=afterany:" : "--dependency=afterok:") + join(ids, ":"));
        options.emplace_back("--kill-on-invalid-dep=yes");
    }
    const std::string script = "#!/bin/sh\nexec " + work.program + " jobs run " + shell_quote(order) + "\n";
    Submitted answer = slurm_.submit(options, script, work.environment);
    if (answer.id.empty()) return answer;
    task.job = answer.id;
    task.output = output + "-" + answer.id + ".out";
    submission_.save(task);
    return answer;
}

std::optional<Holdup> Dispatcher::submit_rest() {
    Standings standings = standings_of(submission_);
    for (std::size_t index = 0; index < works_.size() && !submission_.is_cancelled();) {
        const Task& task = submission_.tasks[index];
        if (standings[index].outcome != Outcome::unsubmitted) {
            ++index;
            continue;
        }
        const auto is_queued = [](const Standing& standing) { return standing.is_queued(); };
        if (policy_.max_jobs > 0 &&
            std::cmp_greater_equal(std::count_if(standings.begin(), standings.end(), is_queued), policy_.max_jobs))
            return Holdup{"--job-max-jobs is " + std::to_string(policy_.max_jobs), true};
        const Strings before = jobs_before(task);
        const Submitted answer = submit(index);
        if (!answer.id.empty()) {
            standings[index] = {Outcome::pending};
            continue;
        }
        // Slurm refuses to wait for a job that has failed, or that it has forgotten.
        refresh(submission_, slurm_);
        standings = standings_of(submission_);
        if (task.job.empty() && jobs_before(task) == before)
            return Holdup{"sbatch refused " + plain_name(task) + ": " + answer.refusal, answer.is_limit};
    }
    // One may have been accepted just as the others were cancelled.
    if (submission_.is_cancelled()) cancel(submission_, slurm_);
    return std::nullopt;
}

}  // namespace blocksmith::cluster
