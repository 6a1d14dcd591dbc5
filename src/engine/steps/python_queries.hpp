#pragma once

#include "bridge/messages.hpp"
#include "engine/steps/unit.hpp"

namespace blocksmith::engine {

/// What a Python hook asks while it is called for this unit. Throws Error.
Value answer_hook(Unit& called_for, const bridge::Query& query);

}  // namespace blocksmith::engine
