#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

std::string prefix_argument(Step& step) {
    return step.flag("prefix_arg") ? step.text("prefix_arg") + shell_quote(step.install_dir()) : "";
}

void build(Step& step) {
    const int jobs = step.parallel();
    step.run(join_words({step.text("prebuildopts"), "scons", jobs > 1 ? "-j " + std::to_string(jobs) : "",
                         step.text("buildopts"), prefix_argument(step)}))
        .id("build")
        .shares_jobs(jobs);
}

void test(Step& step) {
    const Value given = step.parameter("runtest");
    if (!given.truthy()) return;
    const std::string target = given.is_text() ? given.as_text() : "test";
    step.test(step.name(), "plain", join_words({step.text("pretestopts"), "scons", target, step.text("testopts")}))
        .id("test");
}

void install(Step& step) {
    step.run(join_words(
                 {step.text("preinstallopts"), "scons", prefix_argument(step), "install", step.text("installopts")}))
        .id("install");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("SCons", "scons, scons install; runtest names the target that tests")
        .shell_parameter("prefix_arg", "text", "PREFIX=", "What comes before the install directory; empty for neither")
        .step("build", build)
        .step("test", test)
        .step("install", install);
}
