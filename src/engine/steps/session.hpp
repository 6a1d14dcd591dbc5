#pragma once

#include "engine/executors/executor.hpp"
#include "engine/job/layout.hpp"
#include "engine/job/resources.hpp"
#include "engine/steps/journal.hpp"
#include "engine/steps/variables.hpp"
#include "toolchain/environment.hpp"

namespace blocksmith::engine {

/// What the units of one package share while it is built or explained.
struct Session {
    const Job& job;
    const Resources& resources;
    Executor& executor;
    Layout layout;
    Journal journal;
    Environment clean;  ///< the environment before any module is loaded

    Variables variables;
    toolchain::BuildEnvironment toolchain;
    std::size_t iteration = 0;
    std::string step;
    bool lacks_extensions = false;  ///< they are skipped, so neither the module nor the record names them
    Dict results;                   ///< how this step's commands ended, by id

    /// What of the package changes with the iteration.
    const resolve::Iteration& round() const;
    /// This iteration's build dependencies, the dependencies and the toolchain's components; none that is filtered.
    List dependencies() const;
    /// Also one that those load in turn. None if there is no such thing.
    Value dependency(const std::string& name) const;
};

}  // namespace blocksmith::engine
