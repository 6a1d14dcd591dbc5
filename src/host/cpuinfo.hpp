#pragma once

#include "host/microarchitectures.hpp"

namespace blocksmith::host {

/// The text of /proc/cpuinfo. The first processor stands for all.
struct Cpuinfo {
    CpuFacts facts;  ///< `arch` is what the text suggests; empty if it is no cpuinfo
    int processors = 0;
};

Cpuinfo parse_cpuinfo(std::string_view text);

}  // namespace blocksmith::host
