#pragma once

#include "engine/steps/unit.hpp"

namespace blocksmith::engine {

/// Combines the easyblock's sanity check with the recipe's. The recipe's paths replace the easyblock's paths, and its
/// commands the easyblock's commands, unless enhance_sanity_check is set or an action is marked `always`.
void add_recipe_checks(Unit& unit, List& actions);

/// The scripts that the recipe's `tests` names, as test suites.
List test_scripts(Unit& package);

}  // namespace blocksmith::engine
