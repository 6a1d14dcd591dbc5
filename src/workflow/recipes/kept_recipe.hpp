#pragma once

#include "resolve/finder.hpp"
#include "store/record.hpp"
#include "system/environment.hpp"

namespace blocksmith::workflow {

/// The recipe that an install was built from, with the patches that it had then.
struct KeptRecipe {
    std::string file;     ///< the original if nothing differs, or else a copy in the user's cache
    Strings directories;  ///< where its other files were, for the end of the robot path
    bool is_copy = false;
};

/// Never a file in the install, which a rebuild hides. Throws, with the cause alone, if there is no such recipe.
KeptRecipe recipe_as_built(const store::Place& place, const std::optional<store::Record>& record,
                           const resolve::Finder& finder, const Settings& settings, const Environment& environment);

}  // namespace blocksmith::workflow
