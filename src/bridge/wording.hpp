#pragma once

#include "bridge/messages.hpp"

namespace blocksmith::bridge {

/// "append '--with-x' to configopts", "remove CUDA/12.1.1 from dependencies"
Strings describe_change(const std::string& parameter, const Value& before, const Value& after);
/// "set --optarch to 'GENERIC'". `prefix` goes before each name.
Strings describe_assignments(const Assignments& assignments, const char* prefix);

}  // namespace blocksmith::bridge
