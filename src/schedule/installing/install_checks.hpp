#pragma once

#include "schedule/installing/install_run.hpp"

namespace blocksmith::schedule {

/// What planning a package before the first build has shown.
struct Checked {
    std::optional<Error> refusal;    ///< the first error that was found; no package is built then
    std::optional<Error> crash;      ///< its plugin failed, which fails only this package
    bool lacks_files = false;        ///< some source or patch has yet to be downloaded
    resolve::Dependencies indirect;  ///< those that its checks need, which run before any module is loaded
};

/// By node. Findings go to `found` in the plan's order. Throws an input error if a recipe is to blame for one.
/// A plan's only package is checked by `builder`, the worker that is to build it.
std::vector<Checked> check_before_install(const plan::Plan& plan, const WorkerSetup& worker_setup, Worker& builder,
                                          const MakeJob& make_job, const ResolverOf& resolver_of,
                                          const Listener& listen, const std::function<void(const Finding&)>& found);

}  // namespace blocksmith::schedule
