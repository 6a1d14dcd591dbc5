#pragma once

#include "recipe/sources.hpp"

namespace blocksmith::engine {

/// Those of the package, its extensions and its components, with their templates.
std::vector<recipe::Patch> all_patches(const Dict& parameters);

}  // namespace blocksmith::engine
