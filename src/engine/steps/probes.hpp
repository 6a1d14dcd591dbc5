#pragma once

#include "host/host.hpp"

// What an install and `verify` share, so that a probe means the same in both.

namespace blocksmith::engine {

/// Tells a probe what the node has, so that it decides as it runs what it can try. `budget` counts if it is larger than
/// the node's cores.
void describe_node(const host::Host& node, int budget, Environment& environment);

/// {name, status, detail}. The status is "passed", "failed" or "not run".
Value probe_result(const Value& name, int exit_code, std::string_view output);

}  // namespace blocksmith::engine
