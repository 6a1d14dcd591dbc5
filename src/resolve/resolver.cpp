#include "resolve/resolver.hpp"

#include "resolve/hierarchy.hpp"
#include "resolve/read_ahead.hpp"
#include "system/files.hpp"

#include <mutex>

namespace blocksmith::resolve {

using recipe::ToolchainName;

struct Resolver::Memory {
    ReadAhead reader;
    std::optional<toolchain::Parts> parts;  ///< flat names do not need them
    std::recursive_mutex mutex;             ///< for those below; examining a toolchain resolves recipes in turn
    std::map<std::string, ToolchainFacts> toolchains;
    std::map<std::pair<std::string, bool>, std::shared_ptr<const Package>> packages;
    std::map<std::pair<std::string, bool>, std::optional<Naming>> namings;  ///< by a site's scheme
    std::map<std::pair<std::string, std::string>, WayToLevel> ways;
};

Resolver::Resolver(Options options)
    : options_(std::move(options)),
      modules_(options_.module_paths, options_.module_aliases,
               options_.scheme == Scheme::site ? std::optional(options_.site_scheme.entry_levels) : std::nullopt),
      memory_(new Memory{ReadAhead(options_.read, finder_)}) {
    if (options_.scheme != Scheme::flat)
        memory_->parts = toolchain::Parts::load(options_.toolchain_paths, definitions_);
}

Resolver::~Resolver() = default;

Package Resolver::resolve(const std::string& file) const {
    return resolve(recipe::read_recipe(file, options().read));
}

Package Resolver::resolve(recipe::Recipe recipe) const {
    return make_package(std::move(recipe), options().hidden);
}

void Resolver::settle_modules(Package& package) const {
    for_each_dependency(package, [&](Dependency& dependency) {
        if (dependency.file.empty() || modules().exists(dependency.module)) return;
        const auto error = catch_error([&] {
            const auto found = package_of(dependency);
            dependency.module = found->module;
            dependency.level = found->placement.level;
            dependency.hidden = found->hidden;
        });
        if (!error) return;
        const std::string message =
            "cannot read the recipe of " + dependency.module + ": " + error->position.text() + ": " + error->message;
        add_unless_said(package.findings, {Severity::error, "unreadable-dependency", message, dependency.position});
    });
}

std::shared_ptr<const Package> Resolver::kept(const std::string& file, bool hidden) const {
    const std::lock_guard lock(memory_->mutex);
    if (const auto known = memory_->packages.find({file, hidden}); known != memory_->packages.end())
        return known->second;
    auto package = std::make_shared<const Package>(make_package(memory_->reader.take(file), hidden));
    return memory_->packages[{file, hidden}] = std::move(package);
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
    if (!dependency.file.empty()) memory_->reader.announce(dependency.file);
}

std::vector<ToolchainName> Resolver::hierarchy(const ToolchainName& toolchain) const {
    if (toolchain.is_system() || !definitions().find(toolchain.name)) return {toolchain};
    return facts_of(toolchain).hierarchy;
}

Naming Resolver::naming_of(const Identity& identity) const {
    const ToolchainName& toolchain = identity.toolchain;
    if (options().scheme == Scheme::site) return ask_site_scheme(identity);
    std::string level = options().scheme == Scheme::flat     ? ""
                        : toolchain.is_system()              ? core_level
                        : definitions().find(toolchain.name) ? facts_of(toolchain).level.path
                                                             : level_without_compiler(toolchain);
    return {module_name(identity, level), identity.hidden, {std::move(level)}};
}

Naming Resolver::ask_site_scheme(const Identity& identity) const {
    const std::lock_guard lock(memory_->mutex);
    // The entry is there first, so that a toolchain that is built with itself ends here.
    const auto [entry, added] = memory_->namings.try_emplace({identity.install_subdir(), identity.hidden});
    std::optional<Naming>& naming = entry->second;
    const std::string file =
        added && options().site_scheme.needs_recipes ? finder().find(identity.name, identity.full_version()) : "";
    // What is wrong with the recipe is reported once it is needed.
    if (!file.empty()) {
        catch_error([&] {
            Package package = named_package(recipe::read_recipe(file, options().read), identity.hidden);
            if (package.install_subdir == identity.install_subdir())
                naming = {std::move(package.module), package.hidden, std::move(package.placement)};
        });
    }
    if (!naming) naming = options().site_scheme.name(subject_of(*this, identity));
    return *naming;
}

const WayToLevel& Resolver::way_to(const Package& package) const {
    const std::lock_guard lock(memory_->mutex);
    const auto [entry, added] = memory_->ways.try_emplace({package.toolchain.text(), package.placement.level});
    if (added) entry->second = find_way_to_level(*this, package);
    return entry->second;
}

const ToolchainFacts& Resolver::facts_of(const ToolchainName& toolchain) const {
    const std::lock_guard lock(memory_->mutex);
    // The entry is there first, so that a toolchain that needs itself ends here; the plan reports the cycle.
    const auto [entry, added] = memory_->toolchains.try_emplace(toolchain.text());
    if (!added) return entry->second;
    ToolchainFacts& facts = entry->second;
    facts.level.path = level_without_compiler(toolchain);
    ToolchainFacts found = examine_toolchain(*this, toolchain);
    if (options().scheme == Scheme::site)
        found.toolset = toolset_of(*this, *memory_->parts, toolchain_dependency(*this, toolchain), found.components);
    if (options().scheme == Scheme::hierarchical) {
        found.level = level_of_toolchain(*this, *memory_->parts, toolchain_dependency(*this, toolchain),
                                         found.components, found.findings);
    }
    return facts = std::move(found);
}

}  // namespace blocksmith::resolve
