#include "facts.hpp"

using namespace blocksmith;

namespace {

void amend(Step& step) {
    step.parent();
    const std::string architecture = compilers::architecture(step);
    const std::string name = compilers::architecture_facts(step).java;
    if (name.empty()) step.error("unsupported-architecture", "no JDK is known for " + architecture, "sources");
    step.set_template("jdkarch", step.record("jdkarch", {name, "the host is " + architecture}).as_text());
}

void extract(Step& step) {
    step.parent();
    step.run("chmod -R u+w " + shell_quote(step.build_dir()))
        .id("permissions")
        .because("a JDK's archive has read-only files, which a patch or postinstallcmds could not change");
}

void move_to_sysroot(Step& step) {
    step.parent();
    const std::string sysroot = step.setting("sysroot").text_or();
    if (sysroot.empty() || !step.setting("rpath").truthy() || !step.toolchain().options.rpath) return;
    step.run(join_words({shell_quote(join_path(step.unit().data_dir, "scripts/move-to-sysroot")), shell_quote(sysroot),
                         shell_quote(step.install_dir())}))
        .because("a prebuilt JDK would use the C library of the node, not that of --sysroot");
}

void module(Step& step) {
    step.parent();
    step.module_variable("JAVA_HOME", step.install_dir());
    step.module_variable("UCX_ERROR_SIGNALS", "")
        .because(
            "the JVM handles SIGSEGV itself, and UCX must not catch it: https://github.com/openucx/ucx/issues/4870");
}

void sanity_check(Step& step) {
    step.expect_directory({"lib"});
    for (const std::string program : {"java", "javac"}) {
        step.expect_file({"bin/" + program});
        step.run(program + " -help");
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Java", "A prebuilt JDK; %(jdkarch)s is its name for the host's architecture")
        .versions(">=1.7")
        .extends("PackedBinary")
        .step("amend", amend)
        .step("extract", extract)
        .step("postproc", move_to_sysroot)
        .step("module", module)
        .step("sanitycheck", sanity_check);
}
