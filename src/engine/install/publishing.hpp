#pragma once

#include "engine/job/job.hpp"
#include "store/place.hpp"

// What a module tree holds beside modulefiles.

namespace blocksmith::engine {

/// Whether the prefix has the package's module, as a file or as an alias.
bool is_published(const Job& job);

/// After the install is in place: creates the level that the module opens, writes it as another name for `alias`
/// unless that is empty, and makes it the default version if the settings ask for that.
void publish_names(const Job& job, const store::Place& place, const std::string& alias);

/// Changes one entry of the .modulerc beside the place's modulefile, under a lock. An empty `target` removes it.
void set_module_alias(const store::Place& place, const std::string& module, const std::string& short_name,
                      const std::string& target);

/// With --update-modules-tool-cache, lets Lmod see what the run has changed. It reads every module, so call it once.
void refresh_module_cache(const Settings& settings, const Environment& environment);

}  // namespace blocksmith::engine
