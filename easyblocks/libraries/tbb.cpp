// TBB 2020 has makefiles, and no way to install. Later versions are built by CMakeMake.

#include <blocksmith/options.hpp>
#include <blocksmith/paths.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

bool has_cmake(Context& context) {
    const auto cmake = context.dependency("CMake");
    return cmake && cmake->build_only;
}

void check(Step& step) {
    step.parent();
    if (step.toolchain().is_system())
        step.error("missing-compiler", "TBB 2020 is built from its source, with a toolchain", "toolchain");
}

void build(Step& step) {
    Options options(step, "buildopts");
    options.set("compiler", step.variable("CC").value, "its makefiles choose their flags by this name");
    step.parent({{"buildopts", options.text()},
                 {"build_cmd_targets", step.flag("with_python") ? Strings{"", "python"} : Strings{""}}});
}

void install(Step& step) {
    const std::string prefix = step.install_dir();
    step.copy(step.start_dir(), prefix).because("other builds include its makefiles");
    for (const std::string& built : step.glob(step.start_dir() + "/build", "*_release").value) {
        const std::string release = join_path(prefix, "build/" + base_name(built));
        step.move(release, prefix + "/lib");
        step.symlink("../lib", release);
    }
    for (const char* script : {"/lib/tbbvars.sh", "/lib/tbbvars.csh"}) {
        step.edit(prefix + script, "\\Q" + step.start_dir() + "\\E", replace_all(prefix, "\\", "\\\\"))
            .may_fail()
            .because("it names the build directory");
    }
    if (!has_cmake(step)) return;
    step.run("cmake -DINSTALL_DIR=" + shell_quote(prefix + "/lib/cmake/TBB") +
             " -DSYSTEM_NAME=Linux -P tbb_config_installer.cmake")
        .in(prefix + "/cmake")
        .because("CMake is a build dependency");
}

void module(Step& step) {
    step.parent();
    for (const char* name : {"TBBROOT", "TBB_ROOT"}) step.module_variable(name, step.install_dir());
    if (step.flag("with_python")) step.module_path("PYTHONPATH", "python");
}

void sanitycheck(Step& step) {
    for (const char* library : {"lib/libtbb.so", "lib/libtbbmalloc.so"}) step.expect_file({library});
    step.expect_directory({"include/tbb"});
    if (has_cmake(step)) {
        for (const std::string name : {"TBBConfig", "TBBConfigVersion"})
            step.expect_file({"lib/cmake/TBB/" + name + ".cmake"});
    }
    if (step.flag("with_python")) step.run("python -c 'import tbb'");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("tbb", "Threading Building Blocks, from before it was built with CMake")
        .versions("2020")
        .extends("ConfigureMake")
        .parameter("with_python", "bool", false, "Build the Python module too")
        .skip("configure")
        .step("check", check)
        .step("build", build)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
}
