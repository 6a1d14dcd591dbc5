#pragma once

#include "cluster/slurm.hpp"
#include "cluster/submission.hpp"

#include <optional>

namespace blocksmith::cluster {

enum class Outcome { unsubmitted, pending, running, succeeded, failed, skipped, cancelled };
const char* to_text(Outcome outcome);

/// Where a task stands.
struct Standing {
    Outcome outcome = Outcome::unsubmitted;
    std::string why;
    std::string node;

    bool is_queued() const { return outcome == Outcome::pending || outcome == Outcome::running; }
    /// It has ended without its result.
    bool is_lost() const { return outcome > Outcome::succeeded; }
};
using Standings = std::vector<Standing>;

/// Asks Slurm about the jobs that have not ended, and keeps how each ends. Throws Error if the cluster of
/// one does not answer.
void refresh(Submission& submission, const Slurm& slurm);
/// By task. What a job has left in the folder counts for more than Slurm's word.
Standings standings_of(const Submission& submission);
/// Cancels its jobs, also those that an earlier submission in the folder has queued for it.
void cancel(Submission& submission, const Slurm& slurm);

/// From inside a job: that it has begun on `node` and, with `why` (empty for a success), that it is over.
/// `remark` is what there is to say about a success.
void note_run(const std::string& run_file, const std::string& node, const std::optional<std::string>& why = {},
              const std::string& remark = {});

}  // namespace blocksmith::cluster
