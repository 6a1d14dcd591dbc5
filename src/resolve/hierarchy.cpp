#include "resolve/hierarchy.hpp"

#include "system/files.hpp"
#include "system/lists.hpp"

#include <algorithm>

namespace blocksmith::resolve {
namespace {

using recipe::ToolchainName;

/// Takes "OpenMPI/4.1.5-GCC-12.3.0" apart again. A suffix after the toolchain's version cannot be told from it.
Dependency dependency_from_module(const Resolver& resolver, const std::string& module) {
    const toolchain::Definitions& definitions = resolver.definitions();
    Dependency dependency{.module = module, .external = !contains(module, "/")};
    dependency.level = resolver.modules().level_of(module);
    const std::string own = dependency.short_name();
    // A site's scheme may put a category before the name.
    const bool by_end = resolver.options().scheme == Scheme::site && !dependency.external;
    dependency.name = by_end ? base_name(parent_path(own)) : own.substr(0, own.find('/'));
    if (dependency.external) return dependency;
    std::string version = base_name(module);
    dependency.hidden = version.starts_with(".");
    if (dependency.hidden) version.erase(0, 1);
    dependency.install_subdir = dependency.name + "/" + version;
    dependency.version = version;
    if (const Strings level = split(dependency.level, '/'); level.size() == 3 && definitions.find(level[1]))
        dependency.toolchain = {level[1], level[2]};
    for (const std::string& name : own == module ? definitions.names() : Strings()) {
        // The first name counts, and of "intel" and "intel-compilers" the longer, which sorts later.
        const std::size_t start = version.find("-" + name + "-");
        if (start > dependency.version.size()) continue;
        dependency.version = version.substr(0, start);
        dependency.toolchain = {name, version.substr(start + name.size() + 2)};
    }
    return dependency;
}

class Examiner {
public:
    explicit Examiner(const Resolver& resolver) : resolver_(resolver) {}

    ToolchainFacts examine(const ToolchainName& top) {
        facts_.components = dependencies_of(toolchain_dependency(resolver_, top), false);
        facts_.hierarchy = {{top.name, top.version}};
        // Breadth first, so foss gives gompi and gfbf before GCC. The list grows as it is read.
        std::size_t next = 0;
        while (next < facts_.hierarchy.size()) add_subtoolchains(ToolchainName(facts_.hierarchy[next++]));
        if (resolver_.options().add_system_to_minimal_toolchains && reaches_system_) facts_.hierarchy.emplace_back();
        return std::move(facts_);
    }

private:
    Dependencies dependencies_of(const Dependency& owner, bool for_build_too) {
        Dependencies found;
        if (owner.external || owner.filtered) return found;
        if (owner.file.empty()) {
            for (const std::string& module : resolver_.modules().loads_of(owner.module))
                found.push_back(dependency_from_module(resolver_, module));
            return found;
        }
        const std::optional<Error> error = catch_error([&] {
            const auto package = resolver_.package_of(owner);
            found = package->dependencies;
            if (for_build_too) append(found, package->build_dependencies);
        });
        if (error) {
            add_unless_said(facts_.findings, {Severity::error, "unreadable-toolchain",
                                              "cannot read " + owner.module + " of the toolchain: " +
                                                  error->position.text() + ": " + error->message});
        }
        return found;
    }

    /// A toolchain shows itself as a dependency, or as the toolchain of one.
    static std::optional<ToolchainName> find_among(const Dependencies& dependencies, const Strings& names) {
        for (const std::string& name : names) {
            for (const Dependency& dependency : dependencies) {
                if (dependency.external) continue;
                if (dependency.name == name) return ToolchainName{name, dependency.version + dependency.versionsuffix};
                if (dependency.toolchain.name == name) return ToolchainName{name, dependency.toolchain.version};
            }
        }
        return std::nullopt;
    }

    std::optional<ToolchainName> find_below(const ToolchainName& parent, const Dependencies& direct,
                                            const Strings& names) {
        if (auto found = find_among(direct, names)) return found;
        for (const std::string& name : names) {
            if (!resolver_.definitions().require(name).is_composite()) continue;
            const Dependency twin = toolchain_dependency(resolver_, {name, parent.version});
            if (!twin.file.empty() || resolver_.modules().exists(twin.module))
                return ToolchainName{name, parent.version};
        }
        for (const Dependency& dependency : direct) {
            if (auto found = find_among(dependencies_of(dependency, true), names)) return found;
        }
        return std::nullopt;
    }

    void add_subtoolchains(const ToolchainName& parent) {
        const toolchain::Definitions& definitions = resolver_.definitions();
        const toolchain::Definition& definition = definitions.require(parent.name);
        const Dependencies direct = dependencies_of(toolchain_dependency(resolver_, parent), true);
        for (const Strings& names : definition.subtoolchains) {
            reaches_system_ |= contains(names, "system");
            const auto known = [&](const ToolchainName& other) { return contains(names, other.name); };
            if (contains(names, "system") || std::ranges::any_of(facts_.hierarchy, known)) continue;
            const auto optional = [&](const std::string& name) { return definitions.require(name).optional; };
            if (const auto found = find_below(parent, direct, names)) {
                facts_.hierarchy.push_back(*found);
            } else if (!direct.empty() && !std::ranges::all_of(names, optional)) {
                add_unless_said(facts_.findings, {Severity::note, "subtoolchain-not-found",
                                                  "found no version of " + join(names, " or ") + " below " +
                                                      parent.text() + ", so dependencies are not looked for there"});
            }
        }
    }

    const Resolver& resolver_;
    ToolchainFacts facts_;
    bool reaches_system_ = false;
};

}  // namespace

Dependency toolchain_dependency(const Resolver& resolver, const ToolchainName& toolchain) {
    const Options& options = resolver.options();
    const Identity identity{.name = toolchain.name,
                            .version = toolchain.version,
                            .hidden = toolchain.hidden || contains(options.hide_toolchains, toolchain.name)};
    Naming naming = resolver.naming_of(identity);
    return {.name = identity.name,
            .version = identity.version,
            .module = std::move(naming.module),
            .install_subdir = identity.install_subdir(),
            .file = resolver.finder().find(identity.name, identity.version),
            .hidden = naming.hidden,
            .level = std::move(naming.placement.level)};
}

NamingSubject subject_of(const Resolver& resolver, Identity identity) {
    if (identity.toolchain.is_system() || !resolver.definitions().find(identity.toolchain.name))
        return {std::move(identity)};
    const ToolchainFacts& facts = resolver.facts_of(identity.toolchain);
    return {.identity = std::move(identity), .toolset = facts.toolset, .components = facts.components};
}

ToolchainFacts examine_toolchain(const Resolver& resolver, const ToolchainName& toolchain) {
    return Examiner(resolver).examine(toolchain);
}

}  // namespace blocksmith::resolve
