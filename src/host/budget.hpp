#pragma once

#include "host/host.hpp"

namespace blocksmith::host {

/// The hardware threads in our affinity mask, which reflects a cpuset too.
int threads_in_affinity_mask();

/// Lowers the host's cores and memory to what cgroups (v1 and v2) and Slurm allow, with a note on what decided.
void apply_limits(Host& host, const std::string& root, const Environment& environment);

}  // namespace blocksmith::host
