#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

/// Between the recipe's options for that step.
std::string waf(Step& step, const std::string& arguments, const std::string& options) {
    return join_words({step.text("pre" + options), "./waf", arguments, step.text(options)});
}

void configure(Step& step) {
    step.run(waf(step, "configure --prefix=" + shell_quote(step.install_dir()), "configopts")).id("configure");
}

// Waf's own default is a job for each core of the machine.
void build(Step& step) {
    step.run(waf(step, "build -j " + std::to_string(step.parallel()), "buildopts"))
        .id("build")
        .shares_jobs(step.parallel());
}

void test(Step& step) {
    const Value given = step.parameter("runtest");
    if (!given.truthy()) return;
    step.test(step.name(), "plain", waf(step, given.is_text() ? given.as_text() : "test", "testopts")).id("test");
}

void install(Step& step) {
    step.run(waf(step, "install", "installopts")).id("install");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("Waf", "./waf configure, build and install; runtest names the command that tests")
        .step("configure", configure)
        .step("build", build)
        .step("test", test)
        .step("install", install);
}
