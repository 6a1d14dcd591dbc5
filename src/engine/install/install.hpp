#pragma once

#include "engine/job/job.hpp"
#include "engine/job/resources.hpp"
#include "report/build_result.hpp"

namespace blocksmith::engine {

/// Builds and installs one package in this process, which must have no threads. A failure is part of the result.
report::BuildResult install_package(const Job& job, const Resources& resources, const Notify& notify);

}  // namespace blocksmith::engine
