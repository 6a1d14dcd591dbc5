#pragma once

#include "engine/steps/unit.hpp"

// Which modules a build and a new module load, by the names that Lmod knows them by.

namespace blocksmith::engine {

/// Its short name, unless Lmod would take that for another module.
std::string name_to_load(const resolve::Dependency& dependency);
/// What must be on MODULEPATH for those that are loaded by their full names.
Strings trees_of_shadowed(const Session& session, const resolve::Dependencies& dependencies);

/// The action that loads the toolchain and this round's dependencies; none if there is nothing to load.
Actions load_dependencies(Unit& package);

/// An error if Lmod took a module of the same short name from another level than the one planned.
void check_loaded(Unit& package);

/// The actions that write the new module under `folder` and load it from there. For an alias they load its target.
/// Without a folder, the installed module is loaded.
Actions load_on_trial(Unit& package, const std::string& folder, const std::string& modulefile,
                      const std::string& alias);

/// What the package's own module loads, in order. In a hierarchy, that is not what is loaded already when one sees it.
Strings modules_to_load(const resolve::Package& package);

}  // namespace blocksmith::engine
