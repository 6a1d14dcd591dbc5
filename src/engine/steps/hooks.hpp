#pragma once

#include "engine/steps/unit.hpp"

namespace blocksmith::engine {

/// Lets the site's script hooks, then its C++ hooks, edit the actions of a step. Each edit keeps its author.
/// Afterwards every action has an id of its own.
void apply_hooks(Unit& unit, Actions& actions);

/// Puts the commands that rules ask for before and after the actions of a step.
void add_rule_commands(Unit& unit, Actions& actions);

/// The step's actions as the rule's script leaves them: docs/details/rule-format.md. Its findings go to the unit.
/// Throws if it fails.
List call_script(Unit& unit, const resolve::Effect& effect, const resolve::ScriptHook& script, List actions);

}  // namespace blocksmith::engine
