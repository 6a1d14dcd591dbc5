#pragma once

#include "bridge/messages.hpp"
#include "engine/steps/unit.hpp"

namespace blocksmith::engine {

/// What a Python hook asks while it is called for this unit. Throws Error.
Value answer_hook(Unit& called_for, const bridge::Query& query);

/// What Python knows a unit by, as in bridge::Call, and the way back from any unit of the same package.
std::string part_key(const Unit& unit);
Unit& unit_of(Unit& any, const std::string& part);

/// Once the jobs are settled, hooks read and set them through the parameter that caps them.
bool stands_for_jobs(const Unit& unit, const std::string& parameter);

}  // namespace blocksmith::engine
