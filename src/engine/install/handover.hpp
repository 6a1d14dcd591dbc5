#pragma once

#include "engine/job/job.hpp"
#include "engine/job/resources.hpp"
#include "engine/steps/transcript.hpp"

// What EasyBuild is given for a package that it builds.

namespace blocksmith::engine {

/// The easyconfig that EasyBuild is given: the package's own, or a copy with what rules have changed.
struct Easyconfig {
    std::string file;
    std::string copy;            ///< the text to write to `file`; empty for the package's own
    bool has_new_names = false;  ///< a rule sets parameters that only EasyBuild's easyblock can declare
};

/// Where a copy lies, and so where EasyBuild looks first for its files.
std::string folder_of_copy(const Job& job);

/// Throws Error if EasyBuild could not read the package's recipe, or would take it otherwise.
Easyconfig easyconfig_for(const Job& job, bool always_copy = false);

/// Reports all that the site or the recipe asks for, and that does not reach a build by EasyBuild.
void report_lost_requests(const Job& job, const Resources& resources, Transcript& transcript);

/// The cores that the package could use, by the run's budget, its recipe and its rules.
int most_jobs(const Job& job);

/// The shell command with which the site's EasyBuild builds this package alone, under our settings and in our prefix.
/// Throws Error if there is no EasyBuild, or if it cannot do what the job asks.
std::string easybuild_command(const Job& job, const Easyconfig& easyconfig, const Resources& resources, int jobs);

/// The user's environment, in which EasyBuild and its configuration are found; without secrets.
Environment easybuild_environment(const Job& job, const Resources& resources);

}  // namespace blocksmith::engine
