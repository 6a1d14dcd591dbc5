#pragma once

#include "resolve/resolver.hpp"
#include "schedule/explaining/coverage.hpp"
#include "schedule/explaining/review.hpp"

namespace blocksmith::schedule {

struct CheckedRecipes {
    std::vector<Findings> findings;      ///< of each file, in their order
    std::vector<RecipeSupport> support;  ///< of those, and then of all that they need
};

/// A few workers share the recipes between them.
CheckedRecipes check_recipes(const Strings& files, const resolve::Resolver& resolver, const WorkerSetup& worker_setup,
                             const MakeJob& make_job, const Listener& listen);

}  // namespace blocksmith::schedule
