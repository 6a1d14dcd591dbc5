#pragma once

#include "build/steps/unit.hpp"

namespace blocksmith::build {

/// The package's `expect_libraries` action, from the settings, the recipe, the toolchain and the easyblock's decision
/// `rpath_check`. There is none if nothing is to be checked.
List library_checks(Unit& package);

/// Carries such an action out, with the module's environment. `problems` fail the check; `warnings` do not.
struct LibraryVerdict {
    Strings problems;
    Strings warnings;
};
LibraryVerdict check_libraries(const Value& action, const std::string& install_dir, Environment environment);

}  // namespace blocksmith::build
