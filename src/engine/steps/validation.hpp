#pragma once

#include "engine/steps/unit.hpp"

namespace blocksmith::engine {

/// Holds the unit's parameters against what the core and its easyblocks declare, and reports what is unknown, of the
/// wrong type, missing or not honoured. False if a value is too wrong for the easyblock to go on with.
bool validate_parameters(Unit& unit);

/// After the last step: options for a command that the easyblock never ran.
void report_unread_parameters(const Unit& unit);

/// Reports each of the recipe's osdependencies that this system lacks.
void check_os_dependencies(Unit& unit);

/// Reports an install or build folder that a careless build could not survive without harm to other files.
void check_folders(Session& session);

}  // namespace blocksmith::engine
