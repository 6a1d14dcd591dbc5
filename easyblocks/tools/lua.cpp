#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

void configure(Step& step) {
    const std::string in_c = replace_all(replace_all(step.install_dir(), "\\", "\\\\"), "\"", "\\\"");
    step.edit("src/luaconf.h", R"("/usr/local/")", "\"" + replace_all(in_c, "\\", "\\\\") + "/\"")
        .because("require looks for Lua's modules under that directory");
}

Decision platform(Context& context) {
    if (context.dependency("libreadline")) return {"linux-readline", "libreadline is a dependency"};
    return {"linux", "libreadline is not a dependency"};
}

void build(Step& step) {
    const char* why = "Lua's makefile does not read the environment";
    Options options(step, "buildopts");
    options.add(R"(CC="$CC -std=gnu99")", why);
    options.add(R"(MYCFLAGS="$CFLAGS $MYCFLAGS")", why);
    options.add("PLAT=" + step.decide("platform").as_text(), "the makefile would guess it");
    step.parent({{"buildopts", options.text()}});
}

void install(Step& step) {
    Options options(step, "installopts");
    options.set("INSTALL_TOP", shell_quote(step.install_dir()), "the package installs into its own directory");
    step.parent({{"installopts", options.text()}});
}

void module(Step& step) {
    step.parent();
    step.module_variable("LUA_DIR", step.install_dir()).because("CMake's FindLua looks there");
}

void sanity_check(Step& step) {
    for (const char* file : {"bin/lua", "bin/luac", "include/lua.h", "lib/liblua.a"}) step.expect_file({file});
    step.run("lua -E -e 'print(package.path)' | grep -F " + shell_quote(step.install_dir()))
        .because("without $LUA_PATH, it must look for modules in its own directory");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Lua", "The Lua interpreter, with line editing if libreadline is a dependency")
        .versions(">=5.4,<5.5")
        .extends("ConfigureMake")
        .shell_parameter("runtest", "text|bool", "test", "The target that tests")
        .decision("platform", platform)
        .step("configure", configure)
        .step("build", build)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanity_check);
}
