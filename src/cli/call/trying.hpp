#pragma once

#include "cli/command.hpp"

namespace blocksmith::cli {

/// The call with changed copies of its recipes in place of its --try-* settings, if it has any.
Invocation with_tries(const Invocation& invocation);

}  // namespace blocksmith::cli
