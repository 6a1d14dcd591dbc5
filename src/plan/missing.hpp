#pragma once

#include "resolve/resolver.hpp"

namespace blocksmith::plan {

/// A dependency with neither a module nor a recipe.
struct Missing {
    resolve::Dependency dependency;
    std::shared_ptr<const resolve::Package> needed_by;
};

/// One error that lists each module once, with who needs it and the recipes that come near.
Error missing_error(const resolve::Resolver& resolver, const std::vector<Missing>& missing);

}  // namespace blocksmith::plan
