#pragma once

#include "engine/job/job.hpp"
#include "suites/results.hpp"

namespace blocksmith::engine {

/// Where this job's tests run. `environment` is the user's.
inline suites::Site test_site(const Job& job, const Environment& environment) {
    const std::string slurm_name = value_of(environment, "SLURMD_NODENAME");
    return {slurm_name.empty() ? job.node.name : slurm_name, host::hardware_line(job.node),
            job.settings[setting::test_part]};
}

}  // namespace blocksmith::engine
