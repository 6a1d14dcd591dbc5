#pragma once

#include "settings/settings.hpp"

namespace blocksmith::engine {

/// With --update-modules-tool-cache, lets Lmod see what the run has changed. It reads every module, so call it once.
void refresh_module_cache(const Settings& settings, const Environment& environment);

}  // namespace blocksmith::engine
