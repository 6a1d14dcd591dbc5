#include "wrapping.hpp"

using namespace blocksmith;

namespace {

Answer<std::string> line_from(Context& context, const std::string& command, const char* placeholder) {
    const Answer<std::string> output = context.output_of(command);
    return {output.known ? std::string(trim(output.value)) : placeholder, output.known};
}

// The real file, past links and past the build's own RPATH wrappers. Empty if there is none.
Answer<std::string> find_gcc(Context& context) {
    const std::string wrappers = shell_quote(context.unit().work_dir + "/");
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
    wrapping::require_version(step, "wrong-compiler-version", program.value, version.value);
}

void module(Step& step) {
    const std::string prefix = prefix_of(step);
    wrapping::describe_module(step, "gcc", prefix, version_of(step).value);
    if (!wrapping::is_standalone(step, prefix)) return;
    wrapping::add_search_paths(step, prefix,
                               {{"PATH", "/bin"},
                                {"MANPATH", "/share/man"},
                                {"LD_LIBRARY_PATH", "/lib"},
                                {"LD_LIBRARY_PATH", "/lib64"},
                                {"LIBRARY_PATH", "/lib"},
                                {"LIBRARY_PATH", "/lib64"}});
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
