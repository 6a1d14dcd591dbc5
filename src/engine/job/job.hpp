#pragma once

#include "host/host.hpp"
#include "resolve/package.hpp"
#include "settings/settings.hpp"
#include "system/lists.hpp"

namespace blocksmith::engine {

/// All that a worker is told about one package.
struct Job {
    resolve::Package package;
    Settings settings;
    host::Host host;       ///< what decisions are made for
    host::Host node;       ///< what gives the budgets: cores, memory and GPUs
    Strings recipe_paths;  ///< where patches are looked for too
    /// What the dependencies load in turn, for a plan that cannot ask Lmod.
    resolve::Dependencies indirect;
    bool replace = false;     ///< build even if the module exists by the time that the lock is ours
    std::string hook_memory;  ///< the file in which the run's Python hooks share their global variables
    BLOCKSMITH_FIELDS(package, settings, host, node, recipe_paths, replace, sparse(hook_memory))
};

/// Whether it only checks an install, or only writes its module.
inline bool builds_nothing(const Job& job) {
    return job.settings[setting::sanity_check_only] || job.settings[setting::module_only] ||
           recipe::core::module_only(job.package.recipe.parameters).truthy();
}

/// Those that its build loads.
inline Strings needed_modules(const Job& job) {
    Strings modules = resolve::modules_of(job.package.dependencies);
    append(modules, resolve::modules_of(job.package.build_dependencies));
    if (job.package.toolchain_module) modules.push_back(job.package.toolchain_module->module);
    return modules;
}

}  // namespace blocksmith::engine
