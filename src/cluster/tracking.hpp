#pragma once

#include "cluster/submission.hpp"

namespace blocksmith::cluster {

enum class Outcome { unsubmitted, pending, running, succeeded, failed, skipped, cancelled };
BLOCKSMITH_ENUM(Outcome, unsubmitted, pending, running, succeeded, failed, skipped, cancelled)

struct TaskStatus {
    Outcome outcome = Outcome::unsubmitted;
    std::string why;
    std::string node;

    bool is_queued() const { return outcome == Outcome::pending || outcome == Outcome::running; }
    /// It has ended without its result.
    bool is_lost() const { return outcome > Outcome::succeeded; }
};
using TaskStatuses = std::vector<TaskStatus>;
/// "2 running, 5 pending"
std::string counts_text(const TaskStatuses& statuses);

/// Asks Slurm about the jobs that have not ended, and keeps how each ends. Throws Error if the cluster of
/// one does not answer.
void refresh(Submission& submission, const Slurm& slurm);
/// By task. What a job has left in the folder counts for more than Slurm's word.
TaskStatuses statuses_of(const Submission& submission);
/// Cancels its jobs, also those that an earlier submission in the folder has queued for it.
void cancel(Submission& submission, const Slurm& slurm);

/// One report for each node type, under that name: those of its jobs, and a build for each job that left none.
std::vector<report::Report> gather_reports(const Submission& submission, const TaskStatuses& statuses);

}  // namespace blocksmith::cluster
