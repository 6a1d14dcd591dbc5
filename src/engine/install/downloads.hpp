#pragma once

#include "engine/job/job.hpp"
#include "engine/job/resources.hpp"

namespace blocksmith::engine {

/// For --fetch: gets what a build tool such as Bazel would download in the middle of the build, by running the step
/// `download` in a build folder of its own. Only warns if the package cannot be configured here; throws if it fails.
void run_downloads(const Job& job, const Resources& resources, const Notify& notify);

}  // namespace blocksmith::engine
