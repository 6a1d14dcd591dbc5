#pragma once

#include "engine/steps/unit.hpp"

namespace blocksmith::engine {

/// What --sysroot and --use-ccache add to a build's environment. It comes after the toolchain's variables, and must be
/// in place before the RPATH wrappers look for the compilers.
Actions site_environment(Unit& package);

}  // namespace blocksmith::engine
