#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

void configure(Step& step) {
    step.change_directory(join_path(step.start_dir(), "build_unix")).because("configure refuses to run elsewhere");
    step.parent();
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("DB", "Berkeley DB")
        .versions(">=5.3")
        .extends("ConfigureMake")
        .shell_parameter("configure_cmd", "text", "../dist/configure", "The program that configures, from build_unix")
        .step("configure", configure);
}
