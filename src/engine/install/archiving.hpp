#pragma once

#include "engine/job/job.hpp"
#include "store/place.hpp"

namespace blocksmith::engine {

/// Copies the recipe and patches that a new install keeps to NAME/ under --repositorypath, where a robot finds them.
/// Without that setting, to PREFIX/ebfiles_repo if it exists or is on the robot path.
void archive_recipe(const Job& job, const store::Place& place);

}  // namespace blocksmith::engine
