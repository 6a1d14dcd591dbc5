#pragma once

#include "engine/steps/unit.hpp"

namespace blocksmith::engine {

/// Answers what an easyblock or hook asks about a unit: {value}, with `unknown` if the value is a placeholder.
Value answer_query(Unit& unit, const Value& query, const std::string& asker);

/// The facts of the query `unit`.
UnitFacts describe_unit(const Unit& unit);

}  // namespace blocksmith::engine
