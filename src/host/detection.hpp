#pragma once

#include "host/microarchitectures.hpp"

// The parts of detect(), apart from those for GPUs.

namespace blocksmith::host {

/// The text of /proc/cpuinfo. The first processor stands for all.
struct Cpuinfo {
    CpuFacts facts;  ///< `arch` is what the text suggests; empty if it is no cpuinfo
    int processors = 0;
};
Cpuinfo parse_cpuinfo(std::string_view text);

/// The hardware threads in our affinity mask, which reflects a cpuset too.
int threads_in_affinity_mask();
/// Lowers the host's cores and memory to what cgroups (v1 and v2) and Slurm allow, with a note on what decided.
void apply_limits(Host& host, const std::string& root, const Environment& environment);
/// The fabrics for which the kernel under `root` has an adapter, sorted. A port need not be up.
Strings find_fabrics(const std::string& root);

}  // namespace blocksmith::host
