#pragma once

#include "resolve/external.hpp"
#include "resolve/filter.hpp"
#include "resolve/finder.hpp"
#include "resolve/module_tree.hpp"
#include "resolve/options.hpp"
#include "toolchain/definitions.hpp"

namespace blocksmith::resolve {

struct ToolchainFacts;
struct WayToLevel;

/// Turns recipes into packages. Make one a run; it is safe from several threads.
class Resolver {
public:
    /// Throws an input error for a wrong setting, toolchain definition or metadata file.
    explicit Resolver(Options options);
    ~Resolver();

    /// One recipe alone; nothing of it is kept. Its dependencies need be neither installed nor found: that, and an
    /// unknown toolchain, are findings. Throws an input error if it cannot be read or named.
    Package resolve(const std::string& file) const;
    Package resolve(recipe::Recipe recipe) const;
    /// Reads the recipes of the package's dependencies, since `hidden` or `modaltsoftname` in one of them changes the
    /// name of its module. A plan does this itself; `explain` needs it after resolve().
    void settle_modules(Package& package) const;

    /// As resolve(), but made once and kept.
    std::shared_ptr<const Package> kept(const std::string& file, bool hidden) const;
    /// The package of a dependency that has a `file`. Throws an input error if that file describes something else.
    std::shared_ptr<const Package> package_of(const Dependency& dependency) const;
    /// Says that package_of() will soon be called for it, so that another thread can read its file meanwhile.
    void announce(const Dependency& dependency) const;
    /// The toolchain and those below it, in the order in which dependencies are looked for.
    std::vector<recipe::ToolchainName> hierarchy(const recipe::ToolchainName& toolchain) const;
    /// A dependency's module and level under the naming scheme. For a site's scheme its recipe may be read.
    Naming naming_of(const Identity& identity) const;
    /// Under a site's scheme: how the toolchain leads to one of the levels of its modules.
    const WayToLevel& way_to(const Package& package) const;
    /// For a toolchain that has a definition. It is examined once.
    const ToolchainFacts& facts_of(const recipe::ToolchainName& toolchain) const;

    const Options& options() const { return options_; }
    const Finder& finder() const { return finder_; }
    const ModuleTree& modules() const { return modules_; }
    const toolchain::Definitions& definitions() const { return definitions_; }
    const Filter& filter() const { return filter_; }
    const ExternalModules& externals() const { return externals_; }

private:
    /// Settles the toolchain, applies the edit, names the package, then settles each dependency. In resolution.cpp.
    Package make_package(recipe::Recipe recipe, bool hidden) const;
    /// The same up to the package's name.
    Package named_package(recipe::Recipe recipe, bool hidden) const;
    Naming ask_site_scheme(const Identity& identity) const;

    Options options_;
    Finder finder_{options_.recipe_paths};
    ModuleTree modules_;
    toolchain::Definitions definitions_ =
        toolchain::Definitions::load(options_.toolchain_paths, options_.python_toolchains);
    Filter filter_{options_.filter_deps};
    ExternalModules externals_{options_.external_metadata_files};
    struct Memory;
    std::unique_ptr<Memory> memory_;
};

}  // namespace blocksmith::resolve
