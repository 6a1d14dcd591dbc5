#pragma once

#include "engine/job/job.hpp"
#include "recipe/children.hpp"
#include "store/record.hpp"

namespace blocksmith::engine {

/// What the install that is there was built from. Secrets are blanked.
struct Installed {
    Dict parameters;
    std::vector<recipe::Child> extensions;
    std::vector<store::RecordedSource> sources;  ///< EasyBuild keeps no digests
};

/// From its record, or else from the easyconfig that EasyBuild keeps in it. Nothing if neither can be read.
/// A `folder` is for files that lie elsewhere, such as those of a failed build.
std::optional<Installed> read_installed(const Job& job, const std::string& folder = {});

}  // namespace blocksmith::engine
