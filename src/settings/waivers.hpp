#pragma once

#include "settings/installation.hpp"
#include "settings/settings.hpp"
#include "system/finding.hpp"

namespace blocksmith {

/// A finding for each id of --waive that is neither one of ours nor written in a rule, hook or plugin. It is an error
/// only where the id is surely wrong: `is_for_this_call`, and the call has no code that could put an id together.
Findings check_waivers(const Settings& settings, const Installation& installation, bool is_for_this_call);

}  // namespace blocksmith
