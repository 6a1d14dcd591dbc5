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

}  // namespace blocksmith::engine
