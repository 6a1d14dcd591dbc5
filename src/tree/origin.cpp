#include "tree/origin.hpp"

#include "recipe/dependencies.hpp"
#include "recipe/recipe.hpp"
#include "recipe/templates.hpp"
#include "store/adoption.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <set>

namespace blocksmith::tree {
namespace {

// The copy in reprod/ has what the site's hooks changed, and needs no Python.
Dict kept_parameters(const store::Place& place, const recipe::ReadOptions& options) {
    Dict parameters;
    const std::string dumped = store::dumped_easyconfig(place);
    if (!dumped.empty() && !catch_error([&] { parameters = recipe::read_recipe(dumped, options).parameters; }))
        return parameters;
    const std::string given = store::kept_easyconfig(place);
    if (given.empty()) throw Error::failure("it has no record and no easyconfig");
    return recipe::read_recipe(given, options).parameters;
}

recipe::Dependencies build_dependencies_in(const Dict& parameters) {
    recipe::Dependencies found;
    for (recipe::Dependencies& round : recipe::build_dependencies_of(parameters)) append(found, std::move(round));
    const auto has_template = [](const recipe::Dependency& each) {
        return contains(each.version + each.versionsuffix, "%(");
    };
    if (std::ranges::none_of(found, has_template)) return found;
    recipe::TemplateContext context;
    for (const recipe::Dependencies& list : {recipe::dependencies_of(parameters), found}) {
        for (const recipe::Dependency& each : list) context.dependencies.emplace_back(each.name, each.version);
    }
    const recipe::Templates templates = recipe::templates_of(parameters, context);
    for (recipe::Dependency& each : found) {
        each.version = recipe::expand_text(each.version, templates);
        each.versionsuffix = recipe::expand_text(each.versionsuffix, templates);
    }
    return found;
}

/// Finds the install that an easyconfig's dependency stood for, with no recipes but the tree.
class InstallFinder {
public:
    InstallFinder(const Inventory& inventory, const LoadGraph& graph) : graph_(graph) {
        for (const Install& install : inventory.installs()) {
            modules_.emplace(install_name(install), install.module);
            names_.emplace(install.module, install_name(install));
        }
    }

    Strings modules_for(const recipe::Dependency& dependency, const std::string& toolchain) {
        if (dependency.external) return {dependency.name};
        const std::string stem = dependency.name + "/" + dependency.version;
        Strings modules;
        if (!dependency.toolchain || !dependency.toolchain->is_system()) {
            const std::set<std::string>& usable =
                below(dependency.toolchain ? dependency.toolchain->text() : toolchain);
            for (auto next = modules_.lower_bound(stem + "-");
                 next != modules_.end() && next->first.starts_with(stem + "-"); ++next) {
                const std::string_view rest = std::string_view(next->first).substr(stem.size() + 1);
                if (rest.ends_with(dependency.versionsuffix) &&
                    usable.contains(std::string(rest.substr(0, rest.size() - dependency.versionsuffix.size()))))
                    modules.push_back(next->second);
            }
        }
        if (!modules.empty()) return modules;
        for (auto [next, end] = modules_.equal_range(stem + dependency.versionsuffix); next != end; ++next)
            modules.push_back(next->second);
        return modules;
    }

private:
    /// The toolchain and all that may be one of its subtoolchains, each as in "GCCcore-12.3.0".
    const std::set<std::string>& below(const std::string& toolchain) {
        const auto [entry, is_new] = below_.try_emplace(toolchain);
        if (!is_new) return entry->second;
        Strings names{toolchain}, own;
        for (const auto& [name, module] : modules_) {
            if (name == toolchain) own.push_back(module);
            // foss does not load gfbf.
            if (base_name(name) == base_name(toolchain)) names.push_back(name);
        }
        for (const std::string& module : graph_.loaded_by(own)) names.push_back(names_[module]);
        for (const std::string& name : names) entry->second.insert(replace_all(name, "/", "-"));
        return entry->second;
    }

    const LoadGraph& graph_;
    std::multimap<std::string, std::string> modules_;  ///< by install_name()
    std::map<std::string, std::string> names_;
    std::map<std::string, std::set<std::string>> below_;
};

}  // namespace

bool is_in_prefix(const Install& install) {
    const store::Place& place = install.place;
    return place.install_dir != place.software_path && is_within(place.install_dir, place.software_path);
}

std::string install_name(const Install& install) {
    const std::string& path = is_in_prefix(install) ? install.place.install_dir : install.module;
    const std::string version = base_name(path);
    return join_path(base_name(parent_path(path)), version.starts_with('.') ? version.substr(1) : version);
}

std::vector<Origin> origins_of(const Inventory& inventory, const LoadGraph& graph, const recipe::ReadOptions& options,
                               Toolchains toolchains) {
    const std::vector<Install>& installs = inventory.installs();
    std::vector<Origin> origins(installs.size());
    std::vector<recipe::Dependencies> unresolved(installs.size());
    tbb::parallel_for(std::size_t{0}, installs.size(), [&](std::size_t index) {
        const Install& install = installs[index];
        Origin& origin = origins[index];
        const auto error = catch_error([&] {
            if (install.record) {
                origin.is_toolchain = install.record->moduleclass == "toolchain";
                origin.build_dependencies = install.record->builddependencies;
                if (toolchains == Toolchains::read)
                    origin.toolchain = store::read_record(install.place).value_or(store::Record()).toolchain;
            } else if (!install.damage.empty()) {
                origin.problem = install.damage;
            } else if (is_in_prefix(install) && !is_directory(install.place.record_dir())) {
                const Dict parameters = kept_parameters(install.place, options);
                origin.toolchain = recipe::toolchain_of(parameters).text();
                origin.is_toolchain = recipe::core::moduleclass(parameters) == "toolchain";
                unresolved[index] = build_dependencies_in(parameters);
            }
        });
        if (error) origin.problem = error->message;
    });
    InstallFinder finder(inventory, graph);
    for (std::size_t index = 0; index < installs.size(); ++index) {
        for (const recipe::Dependency& dependency : unresolved[index])
            append(origins[index].build_dependencies, finder.modules_for(dependency, origins[index].toolchain));
    }
    return origins;
}

}  // namespace blocksmith::tree
