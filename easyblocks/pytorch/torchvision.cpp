#include "pytorch.hpp"

namespace blocksmith::pytorch::vision {
namespace {

void check(Step& step) {
    step.parent();
    if (!step.dependency("PyTorch")) step.error("missing-dependency", "torchvision needs PyTorch", "dependencies");
}

void configure(Step& step) {
    step.set_variable("BUILD_VERSION", step.version()).because("it would call itself a pre-release");
    if (const auto torch = step.dependency("PyTorch"))
        step.set_variable("PYTORCH_VERSION", torch->version).because("it works only with the one that it is built for");
    step.set_variable("MAX_JOBS", std::to_string(step.parallel())).because("Ninja would use the whole machine");
    if (step.dependency("CUDA") || rocm_of(step))
        step.set_variable("FORCE_CUDA", "1").because("on a node without a GPU it would leave the GPU's kernels out");
    set_gpu_targets(step);
    Strings headers;
    for (const char* name : {"libjpeg-turbo", "libwebp"}) {
        if (const auto library = step.dependency(name)) headers.push_back(library->root + "/include");
    }
    if (!headers.empty())
        step.set_variable("TORCHVISION_INCLUDE", join(headers, ":")).because("setup.py does not read $CPATH");
}

void with_jobs(Step& step) {
    step.parent();
    for (Action& action : step.actions()) {
        if (action.is(ActionKind::run)) action.jobs(step.parallel());
    }
}

// It also installs, and imports, without its compiled parts.
void sanitycheck(Step& step) {
    step.parent();
    const std::string start = "import torch, torchvision; ";
    step.run(python_command(step, start + "torchvision.ops.nms(torch.rand(1, 4), torch.rand(1), 0.5)"));
    if (step.dependency("libjpeg-turbo") && version_is(step, ">=0.8"))
        step.run(python_command(step, start + "torchvision.io.encode_jpeg(torch.zeros(1, 8, 8, dtype=torch.uint8))"));
}

void probes(Step& step) {
    step.parent();
    if (!step.dependency("CUDA") && !rocm_of(step)) return;
    step.probe("torchvision-gpu", python_command(step, R"(import sys, torch, torchvision
if not torch.cuda.device_count(): print("PyTorch sees no GPU"); sys.exit(77)
torchvision.ops.nms(torch.rand(1, 4).cuda(), torch.rand(1).cuda(), 0.5))"));
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("torchvision", "torchvision, for the recipe's PyTorch, CUDA and image libraries")
        .versions(">=0.3")
        .extends("PythonPackage")
        .step("check", check)
        .step("configure", configure)
        .step("build", with_jobs)
        .step("install", with_jobs)
        .step("sanitycheck", sanitycheck)
        .step("probes", probes);
}

}  // namespace blocksmith::pytorch::vision
