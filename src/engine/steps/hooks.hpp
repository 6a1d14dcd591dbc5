#pragma once

#include "engine/steps/unit.hpp"

namespace blocksmith::engine {

/// Lets the site's script hooks, then its C++ hooks, edit the actions of a step. Each edit keeps its author.
/// Afterwards every action has an id of its own.
void apply_hooks(Unit& unit, Actions& actions);

/// Puts the commands that rules ask for before and after the actions of a step.
void add_rule_commands(Unit& unit, Actions& actions);

}  // namespace blocksmith::engine
