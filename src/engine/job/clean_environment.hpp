#pragma once

#include "settings/settings.hpp"

namespace blocksmith::engine {

/// Modules that the user has loaded must not reach a build through PATH. What they added to MODULEPATH stays.
Environment without_modules(const Environment& user, const Settings& settings);

/// What a build may see of the user's environment: an allow-list, and --keep-env.
Environment clean_environment(const Environment& user, const Settings& settings);

}  // namespace blocksmith::engine
