#pragma once

#include "resolve/resolver.hpp"

namespace blocksmith::resolve {

/// Copies of recipes, changed as the --try-* settings ask.
struct Tried {
    Strings recipes;                ///< one for each that was given
    std::string dependency_folder;  ///< has their dependencies for the new toolchain, where no recipe or module did
    Strings original_folders;       ///< where their patches are
};

/// Writes them in a folder under `cache` whose name follows from their text. Throws an input error.
Tried try_recipes(const Resolver& resolver, const Strings& files, const Settings& settings, const std::string& cache);

}  // namespace blocksmith::resolve
