#pragma once

#include <string>

// When every process of ours is killed at once, a `make install` may live on, and write into the install that the next
// command puts back. So commands carry the mark of their worker in their environment, and so do its lock files.

namespace blocksmith::store {

constexpr const char* mark_variable = "BLOCKSMITH_WORKER";

/// Unique to this process.
const std::string& process_mark();
/// Whether the process that has this mark lives on this node.
bool is_running(const std::string& mark);
/// Kills the processes on this node that carry the mark, and waits until they have gone; unless its worker lives.
void end_stragglers(const std::string& mark);

}  // namespace blocksmith::store
