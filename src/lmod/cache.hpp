#pragma once

#include "system/environment.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::lmod {

/// Removes the user's own cache, which hides new modules for up to a day. Lmod writes another when it needs one.
void drop_user_cache(const Environment& environment);

/// Writes the system cache in `folder` for these trees, with Lmod's spider. Readers see the old one or the new.
void write_system_cache(const std::string& folder, const Strings& module_paths, const Environment& environment);

}  // namespace blocksmith::lmod
