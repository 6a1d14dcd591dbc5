#pragma once

#include "engine/job/job.hpp"
#include "engine/job/resources.hpp"

namespace blocksmith::engine {

/// EasyBuild takes any stored file of the right name. So this obtains the sources that have no checksum, and copies
/// into `folder` those for which EasyBuild would find another file. Returns whether there are such.
bool provide_sources(const Job& job, const Resources& resources, const Notify& notify, const std::string& folder);

}  // namespace blocksmith::engine
