// From 2.18, CUDA is "hermetic": Bazel downloads it unless it is told of a local one.

#include "tensorflow.hpp"

namespace blocksmith::tensorflow::era_2_18 {
namespace {

Decision hermetic_answers(Context& context) {
    List answers{variable("CUDA_NVCC", "1", "the default compiler for the GPU is Clang")};
    for (const std::string name : {"CUDA", "cuDNN", "NCCL"}) {
        const auto found = context.dependency(name);
        if (!found) continue;
        answers.push_back(variable("LOCAL_" + to_upper(name) + "_PATH", found->root, "or Bazel would download one"));
        if (name != "NCCL")
            answers.push_back(variable("HERMETIC_" + to_upper(name) + "_VERSION", found->version, "the dependency"));
    }
    Strings capabilities = compute_capabilities(context);
    for (std::string& each : capabilities) each = "sm_" + replace_all(each, ".", "");
    if (!capabilities.empty()) {
        answers.push_back(variable("HERMETIC_CUDA_COMPUTE_CAPABILITIES", join(capabilities, ","),
                                   "as given, or else the host's GPUs"));
    }
    return {answers, ""};
}

// `configure` no longer asks for these, but the repository rules still read them.
Decision repository_variables(Context& context) {
    if (!context.dependency("CUDA")) return context.inherited();
    List variables;
    Strings roots;
    for (const std::string name : {"CUDA", "cuDNN", "NCCL", "TensorRT"}) {
        const auto found = context.dependency(name);
        if (!found) continue;
        roots.push_back(found->root);
        if (name != "CUDA")
            variables.push_back(
                variable("TF_" + to_upper(name) + "_VERSION", short_version(found->version, 4), "the dependency"));
    }
    variables.push_back(variable("TF_CUDA_PATHS", join(roots, ","), "or the system would be searched"));
    const auto tensorrt = context.dependency("TensorRT");
    variables.push_back(variable("TF_NEED_TENSORRT", yes_no(tensorrt.has_value()), "whether TensorRT is a dependency"));
    if (tensorrt) variables.push_back(variable("TENSORRT_INSTALL_PATH", tensorrt->root, "the dependency"));
    if (const auto nvshmem = context.dependency("NVSHMEM"))
        variables.push_back(variable("LOCAL_NVSHMEM_PATH", nvshmem->root, "or Bazel would download one"));
    return extended(context, variables);
}

Decision options(Context& context) {
    if (!context.dependency("CUDA")) return context.inherited();
    return extended(context, {option("--config=cuda_wheel", "the wheel loads CUDA's libraries and holds no copy")});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("TensorFlow", "TensorFlow from 2.18: hermetic CUDA")
        .versions(">=2.18")
        .extends("TensorFlow")
        .decision("cuda_answers", hermetic_answers)
        .decision("repository_variables", repository_variables)
        .decision("build_options", options);
}

}  // namespace blocksmith::tensorflow::era_2_18
