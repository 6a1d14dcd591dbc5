#pragma once

#include "resolve/resolver.hpp"
#include "schedule/review.hpp"

namespace blocksmith::schedule {

/// The findings of each recipe, in the order of `files`. A few workers share the recipes between them.
std::vector<Findings> check_recipes(const Strings& files, const resolve::Resolver& resolver, const Workplace& workplace,
                                    const MakeJob& make_job, const Listener& listen);

}  // namespace blocksmith::schedule
