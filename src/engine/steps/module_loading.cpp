#include "engine/steps/module_loading.hpp"

#include "lmod/load.hpp"
#include "resolve/module_tree.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

void add_names(Strings& names, const resolve::Dependencies& dependencies) {
    for (const resolve::Dependency& dependency : dependencies) {
        if (!dependency.filtered) names.push_back(name_to_load(dependency));
    }
}

resolve::Dependencies toolchain_of(const resolve::Package& package) {
    return package.toolchain_module ? resolve::Dependencies{*package.toolchain_module} : resolve::Dependencies();
}

/// What a hierarchy needs on MODULEPATH; the last comes first there.
Strings entry_points(const Session& session) {
    const resolve::Package& package = session.package;
    const Strings& entries = package.placement.entry_levels;
    if (entries.empty()) return {};
    const std::string own = session.settings.all_modules_path();
    const resolve::ModuleTree here({own}), anywhere(split(value_of(session.clean, "MODULEPATH"), ':'));
    Strings providers = resolve::modules_of(package.components), paths;
    if (package.toolchain_module) providers.push_back(package.toolchain_module->module);

    // A compiler of another tree opens only that tree's levels.
    const auto is_elsewhere = [&](const std::string& module) {
        return !here.exists(module) && anywhere.exists(module);
    };
    if (std::ranges::any_of(providers, is_elsewhere)) {
        for (const auto* list :
             {&session.job.indirect, &package.components, &package.build_dependencies, &package.dependencies}) {
            for (const resolve::Dependency& each : *list) {
                if (!each.filtered && !each.level.empty() && !contains(entries, each.level) && here.exists(each.module))
                    add_once(paths, join_path(own, each.level));
            }
        }
    }
    for (const std::string& level : entries) paths.push_back(join_path(own, level));
    return paths;
}

}  // namespace

std::string name_to_load(const resolve::Dependency& dependency) {
    return dependency.shadowed ? dependency.module : dependency.short_name();
}

Strings trees_of_shadowed(const Session& session, const resolve::Dependencies& dependencies) {
    Strings trees;
    for (const resolve::Dependency& dependency : dependencies) {
        if (!dependency.shadowed) continue;
        const std::string file =
            resolve::ModuleTree(split(value_of(session.clean, "MODULEPATH"), ':')).file_of(dependency.module);
        const std::size_t end = file.rfind("/" + parent_path(dependency.module) + "/");
        std::string tree = end == std::string::npos ? session.settings.all_modules_path() : file.substr(0, end);
        add_once(trees, std::move(tree));
    }
    return trees;
}

Actions load_dependencies(Unit& package) {
    const Session& session = package.session;
    Strings modules, paths = entry_points(session);
    add_names(modules, toolchain_of(session.package));
    for (const resolve::Dependency& dependency : session.listed_dependencies()) {
        // Lmod does not swap a module for one that it knows by its full name, so the namesake has to be unloaded first.
        if (dependency.shadowed) modules.push_back(lmod::unloading(parent_path(dependency.short_name())));
        if (!dependency.filtered) modules.push_back(name_to_load(dependency));
    }
    append(modules, session.toolchain.modules);
    append(modules, session.settings[setting::extra_modules]);
    if (modules.empty()) return {};
    for (const auto* list : {&session.round().build_dependencies, &session.package.dependencies}) {
        for (const std::string& tree : trees_of_shadowed(session, *list)) paths.insert(paths.begin(), tree);
    }
    append(paths, package.parameter("moddependpaths").texts());
    return {Action{action::LoadModules{modules, paths}}};
}

void check_loaded(Unit& package) {
    const Session& session = package.session;
    const Strings files = split(value_of(session.variables.base(), "_LMFILES_"), ':');
    const auto file_of = [&](const std::string& name) {
        return std::ranges::find_if(files, [&](const std::string& file) {
            return file.ends_with("/" + name + ".lua") || file.ends_with("/" + name);
        });
    };
    for (const resolve::Dependency& dependency : session.listed_dependencies()) {
        if (dependency.filtered) continue;
        const std::string& module = dependency.module;
        const auto namesake = file_of(dependency.short_name());
        if (namesake == files.end() || file_of(module) != files.end()) continue;
        package.error("shadowed-dependency", join_words({"Lmod loaded", *namesake, "in place of",
                                                         module + ", which has the same short name"}));
    }
}

Actions load_on_trial(Unit& package, const std::string& folder, const std::string& modulefile,
                      const std::string& alias) {
    const Session& session = package.session;
    const resolve::Package& resolved = session.package;
    const resolve::Dependencies& round = session.round().build_dependencies;
    Strings modules, paths = entry_points(session);
    if (!resolved.placement.level.empty()) add_names(modules, toolchain_of(resolved));
    add_names(modules, {round.begin(), round.begin() + static_cast<std::ptrdiff_t>(session.round().multi_count)});
    Actions actions;
    if (folder.empty()) {
        modules.push_back(resolved.short_name());
    } else if (alias.empty()) {
        // By its full name: the toolchain puts the level that has the old module before the trial's folder.
        modules.push_back(resolved.module);
        paths.push_back(folder);
        actions.push_back({action::Write{
            .path = join_path(folder, resolved.module + ".lua"), .text = modulefile, ._is_module = true}});
    } else {
        modules.push_back(alias);
    }
    actions.push_back(Action{action::LoadModules{modules, paths}});
    return actions;
}

Strings modules_to_load(const resolve::Package& package) {
    Strings wanted, loads;
    // In a hierarchy users load a compiler and an MPI library, and need not know of the toolchain.
    add_names(wanted, package.placement.loads_components ? package.components : toolchain_of(package));
    add_names(wanted, package.dependencies);
    for (std::string& name : wanted) {
        if (!contains(package.implied, name)) add_once(loads, std::move(name));
    }
    return loads;
}

}  // namespace blocksmith::engine
