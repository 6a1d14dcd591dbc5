#pragma once

#include "system/environment.hpp"

namespace blocksmith {

/// Creates $XDG_CACHE_HOME/blocksmith/`name`, by default under ~/.cache. Throws if anyone else can write to it, since
/// our caches hold code that later runs compile or load.
std::string private_cache(const Environment& environment, const std::string& name);

}  // namespace blocksmith
