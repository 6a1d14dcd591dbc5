#pragma once

#include "resolve/resolver.hpp"
#include "schedule/review.hpp"

namespace blocksmith::schedule {

/// Cycles and conflicts among the recipe's dependencies; with --robot, also those that are missing.
Findings graph_findings(const std::string& file, const resolve::Resolver& resolver, const Settings& settings);

/// The findings of each recipe, in the order of `files`. A few workers share the recipes between them.
std::vector<Findings> check_recipes(const Strings& files, const resolve::Resolver& resolver, const Workplace& workplace,
                                    const MakeJob& make_job, const Listener& listen);

}  // namespace blocksmith::schedule
