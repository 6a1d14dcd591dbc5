#pragma once

#include <blocksmith/host.hpp>

namespace blocksmith::numerics {

/// "node1 (zen2)"
inline std::string describe_processor(const host::Host& host) {
    const std::string& name = host.cpu.microarchitecture;
    return host.name + " (" + (name.empty() ? host.cpu.arch : name) + ")";
}

}  // namespace blocksmith::numerics
