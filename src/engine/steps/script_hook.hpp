#pragma once

#include "engine/steps/unit.hpp"

// What a script hook is told, and what it may answer: docs/rules.md.

namespace blocksmith::engine {

/// The step's actions as the rule's script leaves them. Its findings go to the unit. Throws Error if it fails.
List call_script(Unit& unit, const resolve::Effect& effect, const resolve::ScriptHook& script, List actions);

}  // namespace blocksmith::engine
