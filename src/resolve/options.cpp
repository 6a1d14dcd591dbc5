#include "resolve/options.hpp"

#include "lmod/modulerc.hpp"
#include "system/files.hpp"

#include <sys/utsname.h>

#include <set>

namespace blocksmith::resolve {
namespace {

std::string this_arch() {
    utsname names{};
    if (uname(&names) != 0) throw Error::from_errno("ask for the machine's architecture", errno);
    return names.machine;
}

Strings without_repeats(const Strings& paths) {
    std::set<std::string_view> seen;
    Strings unique;
    for (const std::string& path : paths) {
        if (!path.empty() && seen.insert(path).second) unique.push_back(path);
    }
    return unique;
}

}  // namespace

Options options_from(const Settings& settings, const Installation& installation, const Environment& environment,
                     const Strings& operands, const std::string& arch) {
    Strings recipe_paths = settings.robot_paths();
    for (const std::string& operand : operands) {
        if (is_directory(operand)) recipe_paths.push_back(absolute_path(operand));
        if (is_file(operand)) recipe_paths.push_back(parent_path(absolute_path(operand)));
    }
    recipe_paths.push_back(installation.data("configs/recipes"));
    Strings module_paths = split(value_of(environment, "MODULEPATH"), ':');
    module_paths.insert(module_paths.begin(), settings.all_modules_path());

    Options options;
    options.recipe_paths = without_repeats(recipe_paths);
    options.module_paths = without_repeats(module_paths);
    options.module_aliases = lmod::site_aliases(environment);
    options.toolchain_paths = settings[setting::toolchain_paths];
    options.toolchain_paths.push_back(installation.data("configs/toolchains"));
    options.external_metadata_files = settings[setting::external_modules_metadata];
    options.filter_deps = settings[setting::filter_deps];
    options.hide_deps = settings[setting::hide_deps];
    options.hide_toolchains = settings[setting::hide_toolchains];
    options.scheme = scheme_named(settings[setting::module_naming_scheme]);
    options.hidden = settings[setting::hidden];
    options.minimal_toolchains = settings[setting::minimal_toolchains];
    options.add_system_to_minimal_toolchains = settings[setting::add_system_to_minimal_toolchains];
    options.use_existing_modules = settings[setting::use_existing_modules];
    options.read = recipe::local_read_options(arch.empty() ? this_arch() : arch);
    options.templates.arch = options.read.arch;
    options.templates.cuda_compute_capabilities = settings[setting::cuda_compute_capabilities];
    options.templates.amdgcn_capabilities = settings[setting::amdgcn_capabilities];
    options.templates.sysroot = settings[setting::sysroot];
    options.templates.software_commit = settings[setting::software_commit];
    options.templates.rpath = settings[setting::rpath];
    return options;
}

}  // namespace blocksmith::resolve
