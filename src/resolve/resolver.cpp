#include "resolve/resolver.hpp"

#include "resolve/hierarchy.hpp"
#include "resolve/read_ahead.hpp"
#include "system/files.hpp"

#include <mutex>

namespace blocksmith::resolve {

using recipe::ToolchainName;

struct Resolver::Memory {
    ReadAhead reader;
    std::optional<toolchain::Parts> parts;  ///< only a hierarchy needs them
    std::recursive_mutex mutex;             ///< for the two below; examining a toolchain resolves recipes in turn
    std::map<std::string, ToolchainFacts> toolchains;
    std::map<std::pair<std::string, bool>, std::shared_ptr<const Package>> packages;
};

Resolver::Resolver(Options options) : options_(std::move(options)), memory_(new Memory{ReadAhead(options_.read)}) {
    if (options_.scheme == Scheme::hierarchical)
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

std::string Resolver::module_of(const Identity& identity) const {
    const ToolchainName& toolchain = identity.toolchain;
    if (options().scheme == Scheme::flat) return module_name(identity, "");
    if (toolchain.is_system()) return module_name(identity, core_level);
    return module_name(identity, definitions().find(toolchain.name) ? facts_of(toolchain).level.path
                                                                    : level_without_compiler(toolchain));
}

const ToolchainFacts& Resolver::facts_of(const ToolchainName& toolchain) const {
    const std::lock_guard lock(memory_->mutex);
    // The entry is there first, so that a toolchain that needs itself ends here; the plan reports the cycle.
    const auto [entry, added] = memory_->toolchains.try_emplace(toolchain.text());
    if (!added) return entry->second;
    ToolchainFacts& facts = entry->second;
    facts.level.path = level_without_compiler(toolchain);
    ToolchainFacts found = examine_toolchain(*this, toolchain);
    if (memory_->parts) {
        found.level = level_of_toolchain(*this, *memory_->parts, toolchain_dependency(*this, toolchain),
                                         found.components, found.findings);
    }
    return facts = std::move(found);
}

}  // namespace blocksmith::resolve
