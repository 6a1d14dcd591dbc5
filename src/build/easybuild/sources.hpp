#pragma once

#include "build/job.hpp"
#include "build/resources.hpp"

namespace blocksmith::build {

/// EasyBuild takes any stored file of the right name. So this obtains the sources that have no checksum, and copies
/// into `folder` those for which EasyBuild would find another file. Returns whether there are such.
bool provide_sources(const Job& job, const Resources& resources, const Notify& notify, const std::string& folder);

}  // namespace blocksmith::build
