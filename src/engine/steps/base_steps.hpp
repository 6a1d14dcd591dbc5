#pragma once

#include "engine/steps/unit.hpp"

namespace blocksmith::engine {

/// What the engine does in a step, unless an easyblock takes it over. Step::parent() ends here.
Actions base_actions(Unit& unit, StepName step);

/// What the recipe asks for after the install, whatever the easyblock does: commands, patches, messages, shebangs.
Actions post_install_actions(Unit& unit);

/// Where the unit's sources are unpacked.
std::string unpack_dir(const Unit& unit);

/// The recipe's start_dir under the first source's folder.
std::string find_start_dir(Unit& unit);

}  // namespace blocksmith::engine
