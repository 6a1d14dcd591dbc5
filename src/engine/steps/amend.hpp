#pragma once

#include "engine/steps/runner.hpp"

namespace blocksmith::engine {

/// Lets the unit's easyblock change its parameters and add children, then does the same for each child.
void amend(Runner& runner, Unit& unit);
/// The same for those of `exts_list`, which hooks may edit in between. They come before the other children.
void add_extensions(Runner& runner, Unit& unit);

/// How often the steps from extract to install run.
std::size_t iteration_count(const Unit& package);

}  // namespace blocksmith::engine
