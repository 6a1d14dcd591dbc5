#include "engine/steps/session.hpp"

#include "lmod/modulefile.hpp"
#include "resolve/module_tree.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::engine {
namespace {

/// Software that is known only by its variables.
std::optional<Dependency> announced(const Session& session, const std::string& name) {
    const std::string suffix = lmod::variable_suffix(name);
    for (const Environment* variables : {&session.variables.base(), &session.set_by_hooks}) {
        // Once the package's own module is loaded, it would find itself here.
        const std::string root = value_of(*variables, "EBROOT" + suffix);
        if (!root.empty() && root != session.install_dir)
            return Dependency{name, value_of(*variables, "EBVERSION" + suffix), root};
    }
    if (!contains(session.assumed_dependencies, to_lower(name))) return {};
    return Dependency{name, "", session.settings[setting::sysroot] + "/usr"};
}

}  // namespace

std::string Session::root_of(const resolve::Dependency& dependency) const {
    const Environment& environment = variables.base();
    const std::string& prefix = dependency.metadata.prefix;
    if (prefix.starts_with('/')) return prefix;
    if (!prefix.empty()) {
        const std::string variable = prefix.substr(0, prefix.find('/'));
        return (environment.contains(variable) ? value_of(environment, variable) : "<$" + variable + ">") +
               prefix.substr(variable.size());
    }
    std::string root = value_of(environment, "EBROOT" + lmod::variable_suffix(dependency.name));
    if (root.empty()) {
        const std::string file =
            resolve::ModuleTree(split(value_of(environment, "MODULEPATH"), ':')).file_of(dependency.module);
        if (!file.empty()) root = lmod::root_in_modulefile(try_read_file(file).value_or(""));
    }
    return !root.empty() || dependency.external ? root : join_path(settings.software_path(), dependency.install_subdir);
}

Dependency Session::facts_of(const resolve::Dependency& dependency, bool build_only) const {
    const std::string root = root_of(dependency);
    const resolve::ExternalMetadata& metadata = dependency.metadata;
    Dict named;
    for (std::size_t index = 0; index < metadata.names.size(); ++index) {
        const std::string suffix = lmod::variable_suffix(metadata.names[index]);
        if (!root.empty()) named.set("EBROOT" + suffix, root);
        if (index < metadata.versions.size()) named.set("EBVERSION" + suffix, metadata.versions[index]);
    }
    return {dependency.name, dependency.version, root, dependency.module, build_only, decode<VariableTable>(named)};
}

resolve::Dependencies Session::listed_dependencies() const {
    resolve::Dependencies all = round().build_dependencies;
    append(all, package.dependencies);
    return all;
}

std::vector<Dependency> Session::dependencies() const {
    std::vector<Dependency> all;
    for (const auto* group : {&round().build_dependencies, &package.dependencies, &package.components}) {
        for (const resolve::Dependency& dependency : *group) {
            if (!dependency.filtered) all.push_back(facts_of(dependency, group == &round().build_dependencies));
        }
    }
    for (const std::string& name : assumed_dependencies) {
        if (const auto found = announced(*this, name)) all.push_back(*found);
    }
    return all;
}

std::optional<Dependency> Session::dependency(const std::string& name) const {
    if (const auto& own = package.toolchain_module; own && own->name == name) return facts_of(*own);
    // Where both exist, CUDA only wraps CUDAcore.
    for (const std::string& wanted : name == "CUDA" ? Strings{"CUDAcore", name} : Strings{name}) {
        for (const auto* group :
             {&package.dependencies, &round().build_dependencies, &package.components, &job.indirect}) {
            for (const resolve::Dependency& dependency : *group) {
                if (dependency.filtered || (dependency.name != wanted && !contains(dependency.metadata.names, wanted)))
                    continue;
                return facts_of(dependency, group == &round().build_dependencies);
            }
        }
        if (auto found = announced(*this, wanted)) return found;
    }
    // Without its recipe or its module, a toolchain such as fosscuda still tells that there is a CUDA.
    if (name != "CUDA" || !package.components.empty() || toolchain.facts.families.cuda.empty()) return {};
    return Dependency{name, "<version in " + package.toolchain.name + ">",
                      "<CUDA of " + package.toolchain.text() + ">"};
}

}  // namespace blocksmith::engine
