#pragma once

#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

/// With edited copies of its recipes in place of its --try-* settings, if it has any.
Invocation with_tries(const Invocation& invocation);
/// With the files of the pull requests and commits that its settings name, and then with_tries. Without operands, a
/// pull request brings the recipes that it touches.
Invocation with_revisions_and_tries(const Invocation& invocation);

}  // namespace blocksmith::workflow
