#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

std::string staging_directory(Step& step) {
    return join_path(step.build_dir(), "staged");
}

void extract(Step& step) {
    if (step.flag("extract_sources")) return step.parent();
    for (const SourceFile& source : step.sources()) {
        const std::string copy = join_path(step.working_dir(), source.name.substr(source.name.rfind('/') + 1));
        step.copy(source.path, copy).because("the source is the program or its installer");
        step.make_executable(copy);
    }
}

void install(Step& step) {
    if (step.flag("install_cmd") && step.flag("install_cmds")) {
        step.error("conflicting-parameters", "set install_cmd or install_cmds, not both", "install_cmds");
    }
    const Value commands = step.parameter(step.flag("install_cmd") ? "install_cmd" : "install_cmds");
    const bool staged = step.flag("staged_install");
    if (commands.is_none()) {
        step.copy(step.start_dir(), step.install_dir()).keep_symlinks(step.flag("keepsymlinks")).id("install");
        return;
    }
    if (staged) step.make_directory(staging_directory(step));
    for (const std::string& command : commands.texts()) {
        const std::string whole = join_words({step.text("preinstallopts"), command, step.text("installopts")});
        step.run(staged ? replace_all(whole, step.install_dir(), staging_directory(step)) : whole);
    }
    if (staged) step.copy(staging_directory(step), step.install_dir()).because("staged_install is set");
}

void module(Step& step) {
    step.parent();
    const Value folders = step.parameter("prepend_to_path");
    for (const std::string& folder : folders.is_bool() ? Strings() : folders.texts()) step.module_path("PATH", folder);
}

void extract_packed(Step& step) {
    step.parent({{"extract_sources", true}});
}

// Each archive's top folder stands for the prefix. Files beside those folders go into it as they are.
void install_packed(Step& step) {
    const bool has_commands = step.flag("install_cmd") || step.flag("install_cmds");
    Strings paths = step.glob(step.build_dir(), "*").value;
    for (const std::string& hidden : step.glob(step.build_dir(), ".[!.]*").value_or({})) paths.push_back(hidden);
    for (const std::string& path : paths) {
        if (!step.is_directory(path).value_or(true)) {
            step.copy(path, step.install_dir()).into_directory();
        } else if (!has_commands) {
            step.copy(path, step.install_dir()).keep_symlinks(step.flag("keepsymlinks"));
        }
    }
    if (!has_commands) return;
    step.change_directory(step.build_dir());
    step.parent();
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("Binary", "Copy a prebuilt program into the prefix, or run its installer")
        .parameter("extract_sources", "bool|text", false, "Unpack the sources, and do not just copy them")
        .shell_parameter("install_cmd", "text", {}, "The command that installs; without one the files are copied")
        .shell_parameter("install_cmds", "texts", {}, "Several such commands")
        .parameter("staged_install", "bool", false,
                   "Let the commands install into the build directory, then copy from there")
        .parameter("prepend_to_path", "text|texts|bool", Strings{""},
                   "Directories of the prefix to add to PATH; \"\" is the prefix")
        .step("extract", extract)
        .decision("rpath_check",
                  [](Context&) {
                      return Decision{"none", "the programs were linked elsewhere"};
                  })
        .step("install", install)
        .step("module", module);

    plugin.generic_easyblock("PackedBinary", "Unpack archives of prebuilt programs into the prefix")
        .extends("Binary")
        .step("extract", extract_packed)
        .step("install", install_packed);
}
