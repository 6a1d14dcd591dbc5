#pragma once

#include "cli/command.hpp"

namespace blocksmith::cli {

/// Warns of the loaded modules that allow-loaded-modules does not name, or throws, as detect-loaded-modules says.
void check_loaded_modules(const Invocation& invocation);

}  // namespace blocksmith::cli
