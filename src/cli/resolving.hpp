#pragma once

#include "cli/command.hpp"
#include "plan/plan.hpp"

namespace blocksmith::cli {

/// How this call reads and resolves recipes, for the host that it is about.
resolve::Options resolve_options(const Invocation& invocation);

}  // namespace blocksmith::cli
