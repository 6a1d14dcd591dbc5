#pragma once

#include "resolve/resolver.hpp"
#include "schedule/explaining/review.hpp"

namespace blocksmith::schedule {

/// What the package's dependencies load in turn, as far as their recipes can be found. A build learns this from Lmod.
resolve::Dependencies indirect_dependencies(const resolve::Package& package, const resolve::Resolver& resolver);

/// review() for a check. The indirect dependencies cost reading many recipes, so they are looked up only if the package
/// seems to lack one.
Review review_for_check(Worker& worker, Purpose purpose, const engine::Job& job, const resolve::Resolver& resolver,
                        const Listener& listen);

/// A plan for people.
std::string explanation_text(const engine::Explanation& plan);

}  // namespace blocksmith::schedule
