#pragma once

#include "engine/job/job.hpp"
#include "store/place.hpp"

namespace blocksmith::engine {

/// The folders of one package's build.
struct Layout {
    store::Place place;
    std::string build_dir;
    /// Beside the build folder, for our own files: the log, wrappers, test results and the module on trial.
    std::string work_dir;

    std::string log() const;
    /// Copies for the record, since a build may outlast a checkout of the recipes.
    std::string patches() const { return work_dir + "/patches"; }
};

Layout layout_of(const Job& job);

/// Where a dependency is installed, by its module file, or else where we would install it.
std::string root_of(const resolve::Dependency& dependency, const Settings& settings, const Environment& environment);

}  // namespace blocksmith::engine
