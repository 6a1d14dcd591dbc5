#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

Answer<std::string> line_from(Context& context, const std::string& command, const char* placeholder) {
    const Answer<std::string> output = context.output_of(command);
    return {output.known ? std::string(trim(output.value)) : placeholder, output.known};
}

// The real file, past links and past the build's own RPATH wrappers. Empty if there is none.
Answer<std::string> find_gcc(Context& context) {
    const std::string wrappers = shell_quote(context.unit("work_dir").as_text() + "/");
    return line_from(context, "realpath \"$(type -ap gcc | grep -vF " + wrappers + " | head -n 1)\"",
                     "<prefix of gcc>/bin/gcc");
}

std::string prefix_of(Context& context) {
    const std::string program = find_gcc(context).value, folder = program.substr(0, program.rfind('/'));
    return folder.substr(0, folder.rfind('/'));
}

// GCC 7 and later answer the first option, earlier ones the second.
Answer<std::string> version_of(Context& context) {
    return line_from(context, "gcc -dumpfullversion -dumpversion", "<version of gcc>");
}

void check(Step& step) {
    step.parent();
    if (step.name() != "GCC" && step.name() != "GCCcore")
        step.error("unknown-compiler", "only GCC and GCCcore can be taken from the system, not " + step.name(), "name");
}

void prepare(Step& step) {
    step.parent();
    const Answer<std::string> program = find_gcc(step), version = version_of(step);
    if (!program.known) return;
    if (program.value.empty()) return step.error("missing-compiler", "there is no gcc on PATH");
    if (version.value.empty()) return step.error("missing-compiler", program.value + " does not tell its version");
    if (step.version() != "system" && step.version() != version.value) {
        step.error("wrong-compiler-version",
                   program.value + " is version " + version.value + ", not " + step.version() +
                       "; set the version to that, or to \"system\"",
                   "version");
    }
}

void module(Step& step) {
    step.parent();
    step.actions().remove_if([](const Action& action) { return action.kind() == "module_path"; });
    const std::string prefix = prefix_of(step);
    if (!step.flag("altroot")) step.action("root").with("value", prefix).because("the compiler stays where it is");
    if (!step.flag("altversion")) step.action("version").with("value", version_of(step).value).because("gcc says so");
    if (!starts_with(prefix, "/") || !step.flag("generate_standalone_module")) return;
    if (prefix == "/usr" || prefix == "/usr/local") {
        step.record("search paths", {"none", prefix + " in front would hide the programs of other modules", ""});
        return;
    }
    step.module_path("PATH", prefix + "/bin");
    step.module_path("MANPATH", prefix + "/share/man");
    for (const char* variable : {"LD_LIBRARY_PATH", "LIBRARY_PATH"}) {
        for (const char* folder : {"/lib", "/lib64"}) step.module_path(variable, prefix + folder);
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("SystemCompiler", "A module for the gcc on PATH; the version may be \"system\"")
        .alias("SystemCompilerGCC")
        .extends("Bundle")
        .parameter("generate_standalone_module", "bool", true,
                   "Put the compiler on the search paths, unless it is in /usr or /usr/local")
        .step("check", check)
        .step("prepare", prepare)
        .step("module", module);
}
