#pragma once

#include "recipe/dependencies.hpp"
#include "recipe/recipe.hpp"
#include "recipe/templates.hpp"
#include "resolve/edits.hpp"
#include "resolve/naming.hpp"

namespace blocksmith::resolve {

/// What --external-modules-metadata says about a module that a vendor installed.
struct ExternalMetadata {
    Strings names;       ///< the software that it stands for
    Strings versions;    ///< one for each name, or none
    std::string prefix;  ///< a path, or a variable of the module with an optional "/sub/folder"
    BLOCKSMITH_FIELDS(names, versions, prefix)
};

/// A dependency whose templates are expanded and whose toolchain and module are settled.
struct Dependency {
    std::string name;  ///< for an external one, the first name of its metadata, or else its module without the version
    std::string version;
    std::string versionsuffix;
    recipe::ToolchainName toolchain;
    std::string module;          ///< the full name: "zlib/1.2.13-GCCcore-12.3.0", "Core/GCC/12.3.0"
    std::string install_subdir;  ///< where we would install it; empty for an external one
    std::string file;            ///< its recipe; empty if none was found
    bool external = false;
    bool hidden = false;
    bool filtered = false;  ///< the system provides it: it is neither built nor loaded
    ExternalMetadata metadata;
    Position position;
    bool shadowed = false;  ///< in a hierarchy, a deeper level has, or may get, another module of its short name
    std::string level;      ///< the start of `module` that is a directory on MODULEPATH; empty for a flat name
    BLOCKSMITH_FIELDS(name, version, versionsuffix, toolchain, module, install_subdir, file, external, hidden, filtered,
                      metadata, shadowed, level)

    std::string short_name() const { return without_level(module, level); }
};
using Dependencies = std::vector<Dependency>;

/// One round of the build. Lists of lists in `builddependencies`, and `multi_deps`, make more than one.
struct Iteration {
    Dependencies build_dependencies;  ///< those of `multi_deps` first
    std::size_t multi_count = 0;      ///< how many of them are from `multi_deps`
    recipe::Templates templates;      ///< the package's, with this round's %(pyver)s and the like
    BLOCKSMITH_FIELDS(build_dependencies, multi_count, templates)
};

/// What the naming scheme says about a module. The directories are relative to modules/all.
struct Placement {
    std::string level;              ///< as in Dependency
    Strings opened_levels;          ///< what the module adds to MODULEPATH
    Strings user_levels;            ///< the same under --subdir-user-modules
    Strings entry_levels;           ///< what must be on MODULEPATH to get to it
    std::string link_directory;     ///< beside modules/all, for a link to the module: as a rule its class, or none
    bool loads_components = false;  ///< in place of the toolchain's own module
    BLOCKSMITH_FIELDS(level, opened_levels, user_levels, entry_levels, link_directory, loads_components)
};

/// A recipe in its place among the others.
struct Package {
    recipe::Recipe recipe;  ///< after the edit; its templates are still raw
    std::string name;
    std::string version;
    std::string versionsuffix;
    std::string module;          ///< the full name; a hidden one is "zlib/.1.3"
    std::string install_subdir;  ///< under software/: "zlib/1.3-GCCcore-13.2.0"
    bool hidden = false;
    Placement placement;
    Strings implied;  ///< in a hierarchy, the short names of what is loaded whenever its own level is open

    recipe::ToolchainName toolchain;
    std::optional<Dependency> toolchain_module;  ///< none for the system toolchain
    /// The dependencies of the toolchain's recipe or, without one, what its installed module loads.
    Dependencies components;

    Dependencies dependencies;
    Dependencies build_dependencies;    ///< of all rounds, each once
    std::vector<Iteration> iterations;  ///< at least one
    recipe::Templates templates;        ///< all that is known before the build

    Edits edits;        ///< what Options::edit returned
    Findings findings;  ///< from resolving; those from reading are the recipe's

    // For the worker. The places inside the recipe do not travel.
    BLOCKSMITH_FIELDS(recipe, name, version, versionsuffix, module, install_subdir, hidden, placement, implied,
                      toolchain, toolchain_module, components, dependencies, build_dependencies, iterations, templates,
                      edits, findings)

    std::string short_name() const { return without_level(module, placement.level); }
};

/// What rules have made of --cuda-compute-capabilities for this package. Empty if the setting holds as it is.
Strings capabilities_by_rule(const Package& package);

/// The module names of those that are not filtered.
Strings modules_of(const Dependencies& dependencies);

/// Visits the toolchain's module, the components, and the dependencies of every kind and round.
void for_each_dependency(Package& package, const std::function<void(Dependency&)>& visit);

}  // namespace blocksmith::resolve
