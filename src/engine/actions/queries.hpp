#pragma once

#include "system/environment.hpp"

#include <blocksmith/value.hpp>

namespace blocksmith::engine {

/// Answers a read-only query from the real files and programs.
Value look_at_system(const Value& query, const Environment& environment);

}  // namespace blocksmith::engine
