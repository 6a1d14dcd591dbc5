#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

#include <algorithm>

using namespace blocksmith;

namespace {

Decision architectures(Context& context) {
    const Value capabilities = context.unit("cuda_compute_capabilities");
    const std::string host = context.host()["name"].as_text();
    if (!capabilities.truthy()) return {List(), host + " has no NVIDIA GPU, so NCCL builds for all that it knows", ""};
    if (context.setting("cuda-compute-capabilities").truthy()) return {capabilities, "--cuda-compute-capabilities", ""};
    if (context.flag("cuda_compute_capabilities")) return {capabilities, "the recipe's cuda_compute_capabilities", ""};
    return {capabilities, "the GPUs of " + host, ""};
}

// "9.0a" is a variant of "9.0".
std::string number_of(const std::string& capability) {
    return capability.substr(0, capability.find_first_not_of("0123456789."));
}

void check_toolkit(Step& step, const std::string& capability, const std::string& cuda) {
    const Value facts = step.data("compatibility/cuda.toml");
    for (const Value& row : facts["capabilities"].items()) {
        if (!version_in(number_of(capability), row["versions"].as_text())) continue;
        const std::string first = row["first_cuda"].as_text(), last = row["last_cuda"].text_or();
        const std::string problem = join_words({"CUDA", cuda, "cannot compile for compute capability", capability});
        if (version_in(cuda, "<" + first)) step.error("cuda-too-old", problem, "cuda_compute_capabilities");
        if (!last.empty() && version_in(cuda, join({">" + last, "!=" + last}, ",")))
            step.error("cuda-too-new", problem, "cuda_compute_capabilities");
        return;
    }
}

// Device code runs on later GPUs of its own major version only, and no PTX is kept.
void check_gpu(Step& step, const Value& gpu, const Strings& capabilities) {
    const std::string own = gpu["compute_capability"].text_or();
    const auto runs = [&](const std::string& built) {
        return version_in(own, ">=" + number_of(built)) && split(own, '.').front() == split(built, '.').front();
    };
    if (gpu["vendor"] != "nvidia" || own.empty() || std::any_of(capabilities.begin(), capabilities.end(), runs)) return;
    step.warning("gpu-not-covered",
                 join_words({"code for", join(capabilities, ", "), "does not run on the host's", gpu["name"].text_or(),
                             "(" + own + "); give --cuda-compute-capabilities"}),
                 "cuda_compute_capabilities");
}

void check(Step& step) {
    step.parent();
    const Strings capabilities = step.decide("architectures").texts();
    const auto cuda = step.dependency("CUDA");
    if (!cuda) return step.error("missing-dependency", "NCCL needs CUDA as a dependency", "dependencies");
    if (capabilities.empty()) return;
    for (const std::string& capability : capabilities) check_toolkit(step, capability, cuda->version);
    const Value host = step.host();
    for (const Value& gpu : host["gpus"].items()) check_gpu(step, gpu, capabilities);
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
