#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

constexpr const char* wrappers_folder = "bin/rpath_wrappers";

void check(Step& step) {
    step.parent();
    if (step.toolchain().is_system())
        step.warning("no-toolchain", "the system toolchain has no build environment to export", "toolchain");
    if (!step.raw_parameter("python_executable").is_none())
        step.note("ignored-parameter", "'python_executable' has no effect: the wrappers are bash", "python_executable");
}

void install(Step& step) {
    const std::string from = join_path(step.unit().work_dir, "rpath");
    if (!step.is_directory(from).value_or(step.setting("rpath").truthy())) return;
    const std::string to = join_path(step.install_dir(), wrappers_folder);
    step.copy(from, to).because("what users build gets an RPATH, as the modules' own programs do");
    // A wrapper takes its own folder off the PATH.
    for (const std::string& wrapper : step.glob(from, "*/*").value)
        step.edit(to + wrapper.substr(from.size()), "(?m)^bs_folder=.*$", "bs_folder=${BASH_SOURCE[0]%/*}");
}

void module(Step& step) {
    step.parent();
    for (const char* kind : {"linkers", "compilers"}) step.module_path("PATH", join_path(wrappers_folder, kind));
    if (step.toolchain().is_system()) return;
    const Strings search_paths{"CPATH",        "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH",
                               "LIBRARY_PATH", "LD_LIBRARY_PATH"};
    const bool sets_variables = step.flag("build_env_vars");
    for (const auto& [name, value] : step.toolchain_variables()) {
        if (!contains(search_paths, name)) {
            if (sets_variables) step.module_variable(name, value).push();
            continue;
        }
        const Strings folders = split(value, ':');
        for (auto folder = folders.rbegin(); folder != folders.rend(); ++folder) {
            if (!folder->empty()) step.module_path(name, *folder).needs(PathNeeds::nothing);
        }
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin
        .generic_easyblock("BuildEnv", "A module that gives users the toolchain's compilers, flags and RPATH wrappers")
        .extends("Bundle")
        .parameter("build_env_vars", "bool", true, "Set CC, CFLAGS and the like while the module is loaded")
        .parameter("python_executable", "text", {}, "For EasyBuild's wrappers; ours need no Python")
        .step("check", check)
        .step("install", install)
        .step("module", module);
}
