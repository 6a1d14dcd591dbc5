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
    options.toolchain_paths = settings.list("toolchain-paths");
    options.toolchain_paths.push_back(installation.data("configs/toolchains"));
    options.external_metadata_files = settings.list("external-modules-metadata");
    options.filter_deps = settings.list("filter-deps");
    options.hide_deps = settings.list("hide-deps");
    options.hide_toolchains = settings.list("hide-toolchains");
    options.scheme = scheme_named(settings.text("module-naming-scheme"));
    options.hidden = settings.flag("hidden");
    options.minimal_toolchains = settings.flag("minimal-toolchains");
    options.add_system_to_minimal_toolchains = settings.flag("add-system-to-minimal-toolchains");
    options.use_existing_modules = settings.flag("use-existing-modules");
    options.read = recipe::local_read_options(arch.empty() ? this_arch() : arch);
    options.templates.arch = options.read.arch;
    options.templates.cuda_compute_capabilities = settings.list("cuda-compute-capabilities");
    options.templates.rpath = settings.flag("rpath");
    return options;
}

}  // namespace blocksmith::resolve
