#pragma once

#include "system/environment.hpp"

#include <blocksmith/text.hpp>

#include <functional>

// Modules are loaded in a clean environment, but a site's modulefiles are written for its users' shells.

namespace blocksmith::lmod {

struct LoadRequest {
    std::string lmod;
    Strings modules;
    Environment clean;
    Environment user;
};

/// Loads the request's modules in its clean environment with these further variables, as lmod::load would.
using Loader = std::function<Environment(const Environment& variables)>;

/// As lmod::load, with what the modulefiles need of the user's shell after `module purge`. They see the variables that
/// they read by name and do not set, except secrets; the result has none of those. The sticky modules are loaded first
/// if the others do not load without them.
Environment load_as_in_shell(const LoadRequest& request, const Loader& loader = {});

}  // namespace blocksmith::lmod
