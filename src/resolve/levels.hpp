#pragma once

#include "resolve/resolver.hpp"
#include "toolchain/parts.hpp"

// Which level a toolchain's modules lie in, and which modules open that level.

namespace blocksmith::resolve {

struct Level {
    std::string path = core_level;  ///< "MPI/GCC/12.3.0/OpenMPI/4.1.5"
    std::string compiler;           ///< "GCC/12.3.0"; empty if the toolchain has none with a module
    Strings implied;                ///< the short names of what is loaded whenever the level is open
};

/// Under a site's scheme.
struct WayToLevel {
    Strings implied;       ///< as in Level
    bool is_open = false;  ///< loading the toolchain opens it, or it is an entry level
};

/// For a toolchain whose compiler is an external module, as Cray's is, or is not known.
std::string level_without_compiler(const recipe::ToolchainName& toolchain);

/// `findings` gets a warning if no module of the toolchain opens the level.
Level level_of_toolchain(const Resolver& resolver, const toolchain::Parts& parts, const Dependency& toolchain,
                         const Dependencies& components, Findings& findings);

Toolset toolset_of(const Resolver& resolver, const toolchain::Parts& parts, const Dependency& toolchain,
                   const Dependencies& components);
WayToLevel find_way_to_level(const Resolver& resolver, const Package& package);

/// What the package's module adds to MODULEPATH: a compiler's or an MPI library's level, or nothing. `own` is the
/// level that it lies in. Throws an input error if the level cannot be named.
std::string level_opened_by(const Package& package, const std::string& version, const Level& own);

}  // namespace blocksmith::resolve
