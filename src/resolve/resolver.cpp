#include "resolve/resolver.hpp"

#include "resolve/read_ahead.hpp"
#include "resolve/resolution.hpp"
#include "system/files.hpp"

#include <algorithm>
#include <mutex>

namespace blocksmith::resolve {

using recipe::ToolchainName;

struct Resolver::State {
    explicit State(Options given)
        : options(std::move(given)),
          finder(options.recipe_paths),
          modules(options.module_paths, options.module_aliases),
          definitions(toolchain::Definitions::load(options.toolchain_paths)),
          filter(options.filter_deps),
          externals(options.external_metadata_files),
          reader(options.read) {
        if (options.scheme == Scheme::hierarchical)
            parts = toolchain::Parts::load(options.toolchain_paths, definitions);
    }

    const ToolchainFacts& facts_of(const Resolver& resolver, const ToolchainName& toolchain) {
        const std::lock_guard lock(mutex);
        // The entry is there first, so that a toolchain that needs itself ends here; the plan reports the cycle.
        const auto [entry, added] = toolchains.try_emplace(toolchain.text());
        if (!added) return entry->second;
        ToolchainFacts& facts = entry->second;
        facts.level.path = level_without_compiler(toolchain);
        ToolchainFacts found = examine_toolchain(resolver, toolchain);
        if (parts) {
            found.level = level_of_toolchain(resolver, *parts, toolchain_dependency(resolver, toolchain),
                                             found.components, found.findings);
        }
        return facts = std::move(found);
    }

    Package resolve(const Resolver& resolver, recipe::Recipe recipe, bool hidden) {
        const auto facts = [&](const ToolchainName& toolchain) -> const ToolchainFacts& {
            return facts_of(resolver, toolchain);
        };
        return make_package({resolver, filter, externals, facts}, std::move(recipe), hidden);
    }

    Options options;
    Finder finder;
    ModuleTree modules;
    toolchain::Definitions definitions;
    Filter filter;
    ExternalModules externals;
    ReadAhead reader;
    std::optional<toolchain::Parts> parts;  ///< only a hierarchy needs them
    std::recursive_mutex mutex;             ///< for the two below; examining a toolchain resolves recipes in turn
    std::map<std::string, ToolchainFacts> toolchains;
    std::map<std::pair<std::string, bool>, std::shared_ptr<const Package>> packages;
};

Resolver::Resolver(Options options) : state_(std::make_unique<State>(std::move(options))) {}

Resolver::~Resolver() = default;

Package Resolver::resolve(const std::string& file) const {
    return resolve(recipe::read_recipe(file, options().read));
}

Package Resolver::resolve(recipe::Recipe recipe) const {
    return state_->resolve(*this, std::move(recipe), options().hidden);
}

void Resolver::settle_modules(Package& package) const {
    for_each_dependency(package, [&](Dependency& dependency) {
        if (dependency.file.empty() || modules().exists(dependency.module)) return;
        const auto error = catch_error([&] {
            const auto found = package_of(dependency);
            dependency.module = found->module;
            dependency.hidden = found->hidden;
        });
        if (!error) return;
        const std::string message =
            "cannot read the recipe of " + dependency.module + ": " + error->position.text() + ": " + error->message;
        const auto same = [&](const Finding& other) { return other.message == message; };
        if (std::none_of(package.findings.begin(), package.findings.end(), same))
            package.findings.push_back({Severity::error, "unreadable-dependency", message, dependency.position});
    });
}

std::shared_ptr<const Package> Resolver::kept(const std::string& file, bool hidden) const {
    const std::lock_guard lock(state_->mutex);
    if (const auto known = state_->packages.find({file, hidden}); known != state_->packages.end()) return known->second;
    auto package = std::make_shared<const Package>(state_->resolve(*this, state_->reader.take(file), hidden));
    return state_->packages[{file, hidden}] = std::move(package);
}

std::shared_ptr<const Package> Resolver::package_of(const Dependency& dependency) const {
    auto package = kept(dependency.file, dependency.hidden);
    if (package->install_subdir == dependency.install_subdir) return package;
    throw Error::input(
        "the file is named for " + dependency.install_subdir + ", but describes " + package->install_subdir,
        package->recipe.position_of({"version"}))
        .with_suggestion("correct the recipe, or rename it " + replace_all(package->install_subdir, "/", "-") +
                         dependency.file.substr(dependency.file.rfind('.')));
}

void Resolver::announce(const Dependency& dependency) const {
    if (!dependency.file.empty()) state_->reader.announce(dependency.file);
}

std::vector<ToolchainName> Resolver::hierarchy(const ToolchainName& toolchain) const {
    if (toolchain.is_system() || !definitions().find(toolchain.name)) return {toolchain};
    return state_->facts_of(*this, toolchain).hierarchy;
}

std::string Resolver::module_of(const Identity& identity) const {
    const ToolchainName& toolchain = identity.toolchain;
    if (options().scheme == Scheme::flat) return module_name(identity, "");
    if (toolchain.is_system()) return module_name(identity, core_level);
    return module_name(identity, definitions().find(toolchain.name) ? state_->facts_of(*this, toolchain).level.path
                                                                    : level_without_compiler(toolchain));
}

const Options& Resolver::options() const {
    return state_->options;
}

const Finder& Resolver::finder() const {
    return state_->finder;
}

const ModuleTree& Resolver::modules() const {
    return state_->modules;
}

const toolchain::Definitions& Resolver::definitions() const {
    return state_->definitions;
}

}  // namespace blocksmith::resolve
