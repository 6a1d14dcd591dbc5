#include <blocksmith/cuda.hpp>
#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/version_tables.hpp>

#include <algorithm>

using namespace blocksmith;

namespace {

Decision architectures(Context& context) {
    const Strings& capabilities = context.unit().cuda_compute_capabilities;
    const std::string host = context.host().name;
    if (capabilities.empty()) return {List(), host + " has no NVIDIA GPU, so NCCL builds for all that it knows", ""};
    if (context.setting("cuda-compute-capabilities").truthy()) return {capabilities, "--cuda-compute-capabilities", ""};
    if (context.flag("cuda_compute_capabilities")) return {capabilities, "the recipe's cuda_compute_capabilities", ""};
    return {capabilities, "the GPUs of " + host, ""};
}

// Device code runs on later GPUs of its own major version only, and no PTX is kept.
void check_gpu(Step& step, const host::Gpu& gpu, const Strings& capabilities) {
    const std::string& own = gpu.compute_capability;
    const auto runs = [&](const std::string& built) {
        return version_in(own, ">=" + plain_capability(built)) && short_version(own, 1) == short_version(built, 1);
    };
    if (gpu.vendor != "nvidia" || own.empty() || std::any_of(capabilities.begin(), capabilities.end(), runs)) return;
    step.warning("gpu-not-covered",
                 join_words({"code for", join(capabilities, ", "), "does not run on the host's", gpu.name,
                             "(" + own + "); give --cuda-compute-capabilities"}),
                 "cuda_compute_capabilities");
}

void check(Step& step) {
    step.parent();
    const Strings capabilities = step.decide("architectures").texts();
    const auto cuda = step.dependency("CUDA");
    if (!cuda) return step.error("missing-dependency", "NCCL needs CUDA as a dependency", "dependencies");
    if (capabilities.empty()) return;
    for (const std::string& capability : capabilities) {
        if (const auto misfit = cuda_misfit(step, cuda->version, capability))
            step.error(misfit->id, misfit->message, "cuda_compute_capabilities");
    }
    for (const host::Gpu& gpu : step.host().gpus) check_gpu(step, gpu, capabilities);
}

void build(Step& step) {
    Options options(step, "buildopts");
    Strings flags;
    for (const std::string& capability : step.decide("architectures").texts())
        flags.push_back(replace_all("-gencode=arch=compute_@,code=sm_@", "@", replace_all(capability, ".", "")));
    if (!flags.empty()) options.set("NVCC_GENCODE", join_words(flags), "the architectures to build for");
    options.set("PREFIX", step.install_dir(), "nccl.pc is made while building");
    step.parent({{"buildopts", options.text()}});
}

void install(Step& step) {
    step.copy("LICENSE.txt", join_path(step.install_dir(), "LICENSE.txt"));
    step.parent({{"installopts", join_words({step.text("installopts"), "PREFIX=" + shell_quote(step.install_dir())})}});
}

void module(Step& step) {
    step.parent();
    step.module_path("NCCL_HOME", "").because("many builds look for NCCL there");
}

void sanitycheck(Step& step) {
    for (const char* file : {"include/nccl.h", "lib/libnccl.so", "lib/libnccl_static.a", "lib/pkgconfig/nccl.pc"})
        step.expect_file({file});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("NCCL", "NVIDIA's collective communications, for the host's GPUs")
        .extends("ConfigureMake")
        .decision("architectures", architectures)
        .step("check", check)
        .skip("configure")
        .step("build", build)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
}
