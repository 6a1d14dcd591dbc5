#include "engine/job/layout.hpp"

#include "lmod/modulefile.hpp"
#include "recipe/parameters.hpp"
#include "resolve/module_tree.hpp"
#include "resolve/naming.hpp"
#include "system/files.hpp"

namespace blocksmith::engine {

std::string Layout::log() const {
    return join_path(work_dir, "build.log");
}

Layout layout_of(const Job& job) {
    const resolve::Package& package = job.package;
    const Dict& parameters = package.recipe.parameters;
    const std::string module_class = recipe::value_or_default(parameters, "moduleclass").text_or();
    if (contains(module_class, "/") || module_class.starts_with('.')) {
        throw Error::input("the moduleclass '" + module_class + "' is not the name of a folder", {package.recipe.file});
    }
    // A hierarchy has no folders for the classes.
    store::Place place = store::place_of(job.settings, package.install_subdir, package.module,
                                         resolve::level_of(package.module).empty() ? module_class : "");
    // EasyBuild's layout, on which some recipes count.
    const std::string variant = recipe::core::versionprefix(package.templates).text_or() + package.toolchain.name +
                                "-" + package.toolchain.version + package.versionsuffix;
    // What builds nothing must leave a build alone that runs, or waits to be resumed.
    const bool only_fetches = job.settings[setting::fetch];
    const char* ending = only_fetches ? ".fetch" : builds_nothing(job) ? ".check" : "";
    const std::string own = join({job.settings.build_path(), package.name, package.version, variant}, "/") + ending;
    if (only_fetches) place.install_dir = own + ".work/prefix";
    return {place, recipe::core::buildininstalldir(parameters).truthy() ? place.install_dir : own, own + ".work"};
}

std::string root_of(const resolve::Dependency& dependency, const Settings& settings, const Environment& environment) {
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

}  // namespace blocksmith::engine
