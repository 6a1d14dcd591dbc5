#pragma once

#include "engine/job/job.hpp"
#include "engine/job/resources.hpp"

namespace blocksmith::engine {

/// Builds and installs one package in this process, which must have no threads. A failure is part of the result:
/// {status: "success" | "failed" | "present" | "stopped", did?, why?, tests, probes, error?, log, seconds}.
/// `did` is "extended", "module written" or "checked" for a success that is no whole build.
Value install_package(const Job& job, const Resources& resources, const Notify& notify);

}  // namespace blocksmith::engine
