#pragma once

#include "resolve/levels.hpp"

namespace blocksmith::resolve {

/// What one version of a toolchain is made of.
struct ToolchainFacts {
    Dependencies components;
    std::vector<recipe::ToolchainName> hierarchy;  ///< itself first
    Level level;                                   ///< of its modules, if they form a hierarchy
    Toolset toolset;                               ///< only for a site's scheme
    Findings findings;                             ///< without a place: each recipe that uses it adds its own
};

/// The module of a toolchain, as a dependency.
Dependency toolchain_dependency(const Resolver& resolver, const recipe::ToolchainName& toolchain);

/// With what a site's scheme may ask about the toolchain.
NamingSubject subject_of(const Resolver& resolver, Identity identity);

/// Reads the toolchain's recipe, or else its installed module, and finds the versions of the toolchains below it.
ToolchainFacts examine_toolchain(const Resolver& resolver, const recipe::ToolchainName& toolchain);

}  // namespace blocksmith::resolve
