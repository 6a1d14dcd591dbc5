#pragma once

#include "engine/install/explain.hpp"

// Which packages go to EasyBuild, and what a plan says about them.

namespace blocksmith::engine {

/// explain_package(), with `lacking`. With --fallback-to-easybuild, the plan of a
/// package that lacks any has `handed_over`, and EasyBuild's command in place of the steps.
PackagePlan plan_package(const Job& job, const Resources& resources, const Notify& notify);

}  // namespace blocksmith::engine
