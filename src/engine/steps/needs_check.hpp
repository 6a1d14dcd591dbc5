#pragma once

#include "engine/steps/unit.hpp"
#include "needs/needs.hpp"

namespace blocksmith::engine {

/// What the finished install needs from a node, with its module loaded. With `judges`, it reports as findings where
/// that goes beyond the processor, or falls short of the GPUs, that it was to be built for. `recorded`
/// is from the earlier build that made the files, if this one has only checked or extended them.
needs::Needs find_needs(Unit& package, bool judges, const std::optional<needs::Needs>& recorded);

}  // namespace blocksmith::engine
