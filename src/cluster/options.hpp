#pragma once

#include "settings/settings.hpp"

// What the job-* settings mean. A wrong one throws an input error that names it and its origin.

namespace blocksmith::cluster {

/// What holds for all the jobs of a submission.
struct Policy {
    bool always_run = false;  ///< a job starts even if one that it needs has failed
    std::size_t max_jobs = 0;
    double polling_seconds = 0;
};
Policy policy_from(const Settings& settings);

/// 0 if that is left to Slurm.
int cores_of_job(const Settings& settings);
/// sbatch's options for a job's cores, time, memory, GPUs and place, and then the user's own but --clusters.
Strings resource_options(const Settings& settings);
/// What --clusters among the user's options, or Slurm's variables for it, name; or nothing.
std::string cluster_of(const Settings& settings, const Environment& environment);
/// Where the jobs' output goes.
std::string output_folder(const Settings& settings);
/// Where submissions are kept.
std::string state_folder(const Settings& settings, const Environment& environment);

}  // namespace blocksmith::cluster
