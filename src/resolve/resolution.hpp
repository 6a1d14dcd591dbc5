#pragma once

#include "resolve/external.hpp"
#include "resolve/filter.hpp"
#include "resolve/hierarchy.hpp"

namespace blocksmith::resolve {

/// What the resolver lends to the making of one package.
struct ResolverParts {
    const Resolver& resolver;
    const Filter& filter;
    const ExternalModules& externals;
    std::function<const ToolchainFacts&(const recipe::ToolchainName&)> facts_of;
};

/// Settles the toolchain, applies the edit, names the package, then settles each dependency.
Package make_package(const ResolverParts& around, recipe::Recipe recipe, bool hidden);

}  // namespace blocksmith::resolve
