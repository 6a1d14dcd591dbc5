#pragma once

#include "host/host.hpp"
#include "suites/results.hpp"

// What an install and `verify` share, so that a probe means the same in both.

namespace blocksmith::engine {

/// Tells a probe what the node has, so that it decides as it runs what it can try. `budget` counts if it is larger than
/// the node's cores.
void describe_node(const host::Host& node, int budget, Environment& environment);

suites::Probe probe_result(std::string name, int exit_code, std::string_view output);

}  // namespace blocksmith::engine
