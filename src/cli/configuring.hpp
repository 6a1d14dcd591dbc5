#pragma once

#include "cli/command.hpp"
#include "settings/layers.hpp"

namespace blocksmith::cli {

/// Gives the call its settings, and says the findings about them. An error among those throws, unless the call only
/// `shows` the settings: then they go into its options, as "findings" and "files".
void adopt(Configuration configuration, Invocation& invocation, bool shows);

}  // namespace blocksmith::cli
