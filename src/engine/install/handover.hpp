#pragma once

#include "engine/steps/missing_easyblocks.hpp"

// Which packages go to EasyBuild, and what a plan says about them.

namespace blocksmith::engine {

/// explain_package(), with `lacking`: [{easyblock, needed_by, why}]. With --fallback-to-easybuild, the plan of a
/// package that lacks any has `handed_over`, and EasyBuild's command in place of the steps.
Value plan_package(const Job& job, const Resources& resources, const Notify& notify);

}  // namespace blocksmith::engine
