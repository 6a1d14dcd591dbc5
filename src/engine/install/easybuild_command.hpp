#pragma once

#include "engine/install/easybuild_easyconfig.hpp"

namespace blocksmith::engine {

/// The cores that the package could use, by the run's budget, its recipe and its rules.
int most_jobs(const Job& job);

/// The shell command with which the site's EasyBuild builds this package alone, under our settings and in our prefix.
/// Throws Error if there is no EasyBuild, or if it cannot do what the job asks.
std::string easybuild_command(const Job& job, const Easyconfig& easyconfig, const Resources& resources, int jobs);

/// The user's environment, in which EasyBuild and its configuration are found; without secrets.
Environment easybuild_environment(const Job& job, const Resources& resources);

}  // namespace blocksmith::engine
