#pragma once

#include "engine/executors/executor.hpp"
#include "engine/job/layout.hpp"
#include "engine/job/resources.hpp"
#include "engine/steps/transcript.hpp"
#include "engine/steps/variables.hpp"
#include "toolchain/environment.hpp"

namespace blocksmith::engine {

/// configs/threads.toml
struct ThreadPools {
    Strings pools, pools_of_pools;
    std::int64_t memory_per_job_mib = 0;
    BLOCKSMITH_FIELDS(pools, pools_of_pools, required(memory_per_job_mib))
};

/// What the units of one package share while it is built or explained.
struct Session {
    const Job& job;
    const Resources& resources;
    Executor& executor;
    Layout layout;
    Transcript transcript;
    Environment clean;  ///< the environment before any module is loaded

    Settings settings = job.settings;  ///< a hook may change those with Trait::in_build
    const resolve::Package& package = job.package;
    const std::string& install_dir = layout.place.install_dir;
    ThreadPools threads = decode<ThreadPools>(resources.data("threads.toml"));
    Variables variables;
    Environment before_modules;    ///< what hooks add to `clean` when modules are loaded
    Environment set_by_hooks;      ///< with $EBROOT..., they tell easyblocks of software that has no module
    Strings assumed_dependencies;  ///< such software that they count as a dependency, in lower case
    toolchain::BuildEnvironment toolchain;
    std::size_t iteration = 0;
    StepName step = StepName::amend;
    bool lacks_extensions = false;  ///< they are skipped, so neither the module nor the record names them
    /// How this step's commands ended, by id; nothing for one that was only recorded.
    std::map<std::string, std::optional<CommandResult>> results;

    /// What of the package changes with the iteration.
    const resolve::Iteration& round() const {
        return package.iterations[std::min(iteration, package.iterations.size() - 1)];
    }
    /// This iteration's build dependencies, then the others.
    resolve::Dependencies listed_dependencies() const;
    /// Where it is installed, by its module file, or else where we would install it.
    std::string root_of(const resolve::Dependency& dependency) const;
    Dependency facts_of(const resolve::Dependency& dependency, bool build_only = false) const;
    /// Those listed and the toolchain's components; none that is filtered.
    std::vector<Dependency> dependencies() const;
    /// Also one that those load in turn.
    std::optional<Dependency> dependency(const std::string& name) const;
};

}  // namespace blocksmith::engine
