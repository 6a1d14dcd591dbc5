#pragma once

#include "plan/plan.hpp"

namespace blocksmith::plan {

/// The shape of `plan --json`.
Value to_value(const Plan& plan);
/// From each requested module down. What was shown before is not unfolded again.
std::string to_tree(const Plan& plan);
/// Arrows point at what is needed; dashed ones are for the build only.
std::string to_graphviz(const Plan& plan);

}  // namespace blocksmith::plan
