#pragma once

#include "engine/steps/unit.hpp"
#include "lmod/modulefile.hpp"

namespace blocksmith::engine {

/// What `module help`, `module whatis` and `module spider` show, in the form that EasyBuild's users know.
void add_module_help(Unit& package, lmod::Module& module);

/// The name and version of each extension, in the order of the recipe.
Strings extension_names(const Unit& package, const char* separator);

}  // namespace blocksmith::engine
