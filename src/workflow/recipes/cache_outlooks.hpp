#pragma once

#include "engine/caching/outlook.hpp"
#include "workflow/recipes/stack.hpp"

namespace blocksmith::workflow {

/// Whether any package that is to be built has a cache.
bool uses_cache(const StackPlan& planned);
/// Throws an input error if the settings of any package that is to be built could not use its caches.
void check_cache_settings(const StackPlan& planned);

/// For each package that is to be built on `host`.
engine::CacheOutlooks cache_outlooks(const StackPlan& planned, const Invocation& run, const host::Host& host);

}  // namespace blocksmith::workflow
