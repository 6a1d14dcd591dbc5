#pragma once

#include "engine/steps/unit.hpp"
#include "lmod/modulefile.hpp"

namespace blocksmith::engine {

/// EasyBuild's search paths and its EBROOT and EBVERSION variables, which have the ids "root" and "version".
Actions base_module_actions(Unit& unit);

/// What the unit's own modextrapaths, modextravars and rules add.
Actions recipe_module_actions(Unit& unit);

/// The short name of the module that a `module_alias` action makes this one stand for, or nothing.
std::string alias_among(const Unit& package, const Actions& actions);

/// The modulefile; for an alias, its line of the .modulerc.lua.
std::string module_text(Unit& package, const Actions& actions, const std::string& alias);

/// Only its paths and variables.
void add_module_settings(Unit& package, const Actions& actions, lmod::Module& module);

/// What `module help`, `module whatis` and `module spider` show, in the form that EasyBuild's users know.
void add_module_help(Unit& package, lmod::Module& module);

/// The name and version of each extension, in the order of the recipe.
Strings extension_names(const Unit& package, const char* separator);

}  // namespace blocksmith::engine
