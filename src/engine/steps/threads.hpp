#pragma once

#include "engine/steps/unit.hpp"

namespace blocksmith::engine {

/// Sets how many jobs the unit may run: the budget, within maxparallel, the rules and the memory.
void settle_parallel(Unit& unit);

/// The limits of the thread pools for one command, so that jobs times threads stays within the unit's budget.
/// The jobs are the action's own, or else what the command line says, as in `make -j 4`. The action gets `_needs`,
/// by which the executor claims its share of the run's budget. `changed` is the unit's Variables::changed_for().
Dict thread_variables(Unit& unit, Action& action, const Dict& changed);

/// The code that sets those limits as a module loads. `fixed` is the limit outside a Slurm job; 0 for none.
std::string thread_limits_lua(const Session& session, std::int64_t fixed);

}  // namespace blocksmith::engine
