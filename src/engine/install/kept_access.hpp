#pragma once

#include "engine/job/job.hpp"

// Who may use an install stays as it is unless the call asks for a change. It is read from the install's folder, so
// that it also holds for EasyBuild's installs, and for what was set by hand.

namespace blocksmith::engine {

/// With the group, umask and flags that give the new install the access of the old one.
Job with_kept_access(Job job);
/// What that has set, as it would be typed.
Strings kept_access_options(const Settings& settings);
/// Why no settings can; empty if they do.
std::string obstacle_to_kept_access(const Job& job);

/// Whether the modes are to be set anew, whatever the old install has.
bool asks_for_modes(const Settings& settings);

}  // namespace blocksmith::engine
