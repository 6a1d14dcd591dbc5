#include "nvidia.hpp"

using namespace blocksmith;

namespace {

void amend(Step& step) {
    step.parent();
    const bool has_old_names = version_in(step.version(), "<8.3.3");
    nvidia::set_architecture_template(step, "cudnnarch",
                                      {{"x86_64", has_old_names ? "x64" : "x86_64"},
                                       {"aarch64", has_old_names ? "aarch64sbsa" : "sbsa"},
                                       {"ppc64le", "ppc64le"}});
}

void check(Step& step) {
    step.parent();
    step.require_eula("cuDNN", "https://docs.nvidia.com/deeplearning/cudnn/latest/reference/eula.html");
}

// A copy for each of a library's names would take gigabytes.
void install(Step& step) {
    step.parent({{"keepsymlinks", true}});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("cuDNN", "NVIDIA's library for neural networks, from its archive")
        .extends("Tarball")
        .step("amend", amend)
        .step("check", check)
        .step("install", install);
}
