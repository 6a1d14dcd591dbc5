#pragma once

#include "system/environment.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::lmod {

/// Lmod's program: $LMOD_CMD, else on PATH, else where distributions put it. Throws Error if there is none.
std::string find_lmod(const Environment& environment);

/// The environment after `module load`, as bash would have it. Throws Error with Lmod's message.
Environment load(const std::string& lmod, const Strings& modules, const Environment& environment);

/// The environment after `module --force purge`.
Environment unload_all(const std::string& lmod, const Environment& environment);

}  // namespace blocksmith::lmod
