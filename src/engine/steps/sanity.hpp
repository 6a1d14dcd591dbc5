#pragma once

#include "engine/steps/unit.hpp"

namespace blocksmith::engine {

/// What sanity_check_paths and sanity_check_commands ask of the software `name`. Their templates are expanded.
Actions declared_checks(const std::string& name, const Value& paths, const Value& commands);

/// Combines the easyblock's sanity check with the recipe's. The recipe's paths replace the easyblock's paths, and its
/// commands the easyblock's commands, unless enhance_sanity_check is set or an action is marked `always`.
void add_recipe_checks(Unit& unit, Actions& actions);

/// By its easyblock's decision `rpath_check`.
bool installs_prebuilt_files(Unit& package);

/// An item that is a text, a list of alternatives or a table {any = [...]}.
Strings alternatives_in(const Value& item);

/// The scripts that the recipe's `tests` names, as test suites. They run if `why_not_run` is empty.
Actions test_scripts(Unit& package, const std::string& why_not_run);

}  // namespace blocksmith::engine
