#pragma once

#include "engine/job/job.hpp"
#include "store/place.hpp"

namespace blocksmith::engine {

/// The folders of one package's build.
struct Layout {
    store::Place place;
    std::string build_dir;
    /// Beside the build folder, for our own files: the log, wrappers, test results and the unpublished module.
    std::string work_dir;
    std::string log_name = "build.log";

    std::string log() const { return join_path(work_dir, log_name); }
    /// Where the compilers' wrappers note the processor flags of each source.
    std::string compilations() const { return work_dir + "/compilations"; }
    /// Copies for the record, since a build may outlast a checkout of the recipes.
    std::string patches() const { return work_dir + "/patches"; }
};

Layout layout_of(const Job& job);

}  // namespace blocksmith::engine
