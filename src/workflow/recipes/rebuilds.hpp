#pragma once

#include "plan/plan.hpp"
#include "workflow/invocation.hpp"

// A rebuilt package looks like one that is still to be rebuilt. So a run notes which installs it set out to replace,
// and the run that resumes it sees which of them have been.

namespace blocksmith::workflow {

using InvocationOf = std::function<const Invocation&(const std::string& module)>;

/// With --resume, takes from the plan the rebuilds that the resumed run has finished, and says so in its findings.
/// Then notes the others.
void continue_rebuilds(plan::Plan& plan, const InvocationOf& invocation_of);

}  // namespace blocksmith::workflow
