#pragma once

#include "engine/steps/unit.hpp"

namespace blocksmith::engine {

/// The package's `expect_libraries` action, from the settings, the recipe, the toolchain and the easyblock's decision
/// `rpath_check`. `checks` are the other actions of its sanity check.
Action library_check(Unit& package, const Actions& checks);

}  // namespace blocksmith::engine
