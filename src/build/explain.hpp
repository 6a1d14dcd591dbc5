#pragma once

#include "build/job.hpp"
#include "build/resources.hpp"

namespace blocksmith::build {

/// What install_package() would do, in the shape of `explain --json`; with `error` if it cannot be planned.
Value explain_package(const Job& job, const Resources& resources, const Notify& notify);

}  // namespace blocksmith::build
