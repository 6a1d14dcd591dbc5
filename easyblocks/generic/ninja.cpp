#include "generic.hpp"

using namespace blocksmith;

namespace {

// Ninja's own default is more jobs than the machine has cores, so the number is always given.
std::string jobs_option(Step& step) {
    return "-j " + std::to_string(step.parallel());
}

void build(Step& step) {
    step.run(join_words(
                 {step.text("prebuildopts"), step.text("build_cmd"), "-v", jobs_option(step), step.text("buildopts")}))
        .id("build")
        .shares_jobs(step.parallel());
}

void install(Step& step) {
    step.run(join_words({step.text("preinstallopts"), step.text("install_cmd"), jobs_option(step),
                         step.text("installopts"), "install"}))
        .id("install")
        .shares_jobs(step.parallel());
}

Decision optimization(Context& context) {
    if (context.flag("build_type"))
        return {"--buildtype=" + shell_quote(context.text("build_type")), "build_type is set"};
    const ToolchainOptions& options = context.toolchain().options;
    const char* level = options.noopt ? "0" : options.lowopt ? "1" : options.opt ? "3" : "2";
    return {join_words({std::string("--optimization=") + level, options.debug ? "--debug" : ""}),
            "it follows the toolchain options"};
}

void configure_with_meson(Step& step) {
    if (step.flag("separate_build_dir")) step.change_directory(generic::new_object_directory(step));
    const std::string program = step.text("configure_cmd"), options = step.text("configopts");
    const bool has_libdir = contains(options, "-Dlibdir") || contains(options, "--libdir");
    step.run(join_words({step.text("preconfigopts"), program == "meson" ? "meson setup" : program, "--prefix",
                         shell_quote(step.install_dir()), step.decide("optimization").as_text(), options,
                         has_libdir ? "" : "-Dlibdir=lib", step.flag("ndebug") ? "-Db_ndebug=true" : "-Db_ndebug=false",
                         step.flag("build_dir") ? step.text("build_dir") : shell_quote(step.start_dir())}))
        .id("configure");
}

void test_with_meson(Step& step) {
    const Value given = step.parameter("runtest");
    if (!given.truthy()) return;
    const std::string command = given.is_text() ? given.as_text() : "meson test --print-errorlogs";
    step.test(step.name(), "plain", join_words({step.text("pretestopts"), command, step.text("testopts")}))
        .id("test")
        .env("MESON_TESTTHREADS", std::to_string(step.parallel()))
        .jobs(step.parallel());
}

void test_with_cmake(Step& step) {
    const bool names_target = step.parameter("runtest").is_text() && step.flag("runtest") && !step.flag("test_cmd");
    step.parent(names_target ? Dict{{"test_cmd", "ninja"}} : Dict());
}

Easyblock& with_ninja(Easyblock& block) {
    return block.shell_parameter("build_cmd", "text", "ninja", "The program that builds")
        .shell_parameter("install_cmd", "text", "ninja", "The program that is given the target install")
        .step("build", build)
        .step("install", install);
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    with_ninja(plugin.generic_easyblock("MesonNinja", "meson setup, ninja, ninja install"))
        .shell_parameter("configure_cmd", "text", "meson", "The program that configures")
        .shell_parameter("build_dir", "text", {}, "The directory that Meson is given, in place of start_dir")
        .parameter("build_type", "text", {}, "Meson's --buildtype; by default the toolchain options decide")
        .parameter("ndebug", "bool", true, "Define NDEBUG, which turns assertions off")
        .parameter("separate_build_dir", "bool", true, "Build outside the source tree")
        .decision("optimization", optimization)
        .step("configure", configure_with_meson)
        .step("test", test_with_meson);

    with_ninja(plugin.generic_easyblock("CMakeNinja", "cmake, ninja, ninja install; runtest = true runs ctest"))
        .extends("CMakeMake")
        .parameter("generator", "text", "Ninja", "CMake's -G")
        .step("test", test_with_cmake);
}
