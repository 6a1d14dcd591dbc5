#pragma once

#include "schedule/installing/install_run.hpp"

#include <thread>

namespace blocksmith::schedule {

using Packages = std::vector<const resolve::Package*>;

/// Downloads and verifies the sources and patches of these packages, a few at once. It needs none of their
/// dependencies, and one failure stops no other.
std::vector<report::BuildResult> fetch_packages(const Packages& packages, const WorkerSetup& worker_setup,
                                                const MakeJob& make_job, Observer& observer);

/// Downloads missing files in the background for as long as it lives. What fails here is left to the package's build,
/// which tries again and says why.
class DownloadsAhead {
public:
    /// In the order of `packages`. `is_wanted` is asked, from another thread, just before each.
    DownloadsAhead(Packages packages, const WorkerSetup& worker_setup, const MakeJob& make_job,
                   std::function<bool(std::size_t number)> is_wanted);

private:
    std::jthread thread_;
};

}  // namespace blocksmith::schedule
