#include "engine/job/layout.hpp"

#include "recipe/parameters.hpp"
#include "resolve/naming.hpp"
#include "system/files.hpp"

namespace blocksmith::engine {

Layout layout_of(const Job& job) {
    const resolve::Package& package = job.package;
    const Dict& parameters = package.recipe.parameters;
    const std::string& module_class = package.placement.link_directory;
    if (contains(module_class, "/") || module_class.starts_with('.'))
        throw Error::input("the moduleclass '" + module_class + "' is not the name of a directory",
                           {package.recipe.file});
    store::Place place = store::place_of(job.settings, package.install_subdir, package.module, module_class);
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

}  // namespace blocksmith::engine
