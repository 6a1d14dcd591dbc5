#pragma once

#include "resolve/package.hpp"
#include "system/finding.hpp"

// A naming scheme in Python: docs/details/modules.md. The bridge runs it.

namespace blocksmith::resolve {

/// The members of a toolchain after which levels are named.
struct Toolset {
    Dependencies compilers;  ///< none if the compiler has no module of its own
    std::optional<Dependency> mpi;
    std::string compiler_family, mpi_family;
};

/// What is to be named. Of a dependency without a recipe, only the identity is known.
struct NamingSubject {
    Identity identity;
    std::string other_name;  ///< modaltsoftname
    Toolset toolset;
    Dependencies components;
    const Package* package = nullptr;  ///< with its recipe and templates
};

struct Naming {
    std::string module;
    bool hidden = false;
    Placement placement;
    Findings findings;  ///< they concern only the package itself, not those that depend on it
};

struct SiteScheme {
    /// Throws an input error. It may be called from several threads at once.
    std::function<Naming(const NamingSubject&)> name;
    bool needs_recipes = false;  ///< a dependency cannot be named by its identity alone
    Strings entry_levels;        ///< what users have on MODULEPATH at first
};

}  // namespace blocksmith::resolve
