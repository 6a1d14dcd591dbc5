#pragma once

#include "engine/job/job.hpp"
#include "engine/job/resources.hpp"

namespace blocksmith::engine {

/// What install_package() would do, in the shape of `explain --json`; with `error` if it cannot be planned.
Value explain_package(const Job& job, const Resources& resources, const Notify& notify);

}  // namespace blocksmith::engine
