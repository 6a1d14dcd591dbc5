#pragma once

#include "resolve/resolver.hpp"
#include "schedule/explaining/review.hpp"

namespace blocksmith::schedule {

/// What the package's dependencies load in turn, as far as their recipes can be found. A build learns this from Lmod.
resolve::Dependencies indirect_dependencies(const resolve::Package& package, const resolve::Resolver& resolver);

/// A plan for people.
std::string explanation_text(const engine::Explanation& plan);

}  // namespace blocksmith::schedule
