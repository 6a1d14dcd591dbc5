// Bazel runs the tests twice, told apart by their tags: those for the CPU, then those for the GPU.

#include "tensorflow.hpp"

#include <algorithm>

namespace blocksmith::tensorflow {
namespace {

bazel::TestPass test_pass(Context& context, const std::string& device, const char* testopts, List options) {
    const std::string parameter = "test_tag_filters_" + device, tags = context.text(parameter);
    bazel::TestPass pass{device, context.text(testopts)};
    if (tags.empty()) {
        pass.not_run = "the recipe sets no " + parameter;
    } else {
        for (const char* name : {"--test_tag_filters=", "--build_tag_filters="})
            options.push_back(option(name + tags, parameter));
    }
    pass.options = std::move(options);
    return pass;
}

bazel::TestPass gpu_pass(Context& context, const char* vendor) {
    const auto gpus = static_cast<std::int64_t>(std::max<std::size_t>(context.unit().gpus.size(), 1));
    List options{option("--test_env=TF_GPU_COUNT=" + std::to_string(gpus), "for TensorFlow's parallel_gpu_execute"),
                 option("--test_env=TF_TESTS_PER_GPU=1", "tests that share a GPU run out of memory")};
    for (const std::string name : {"CUDA_CACHE_DISABLE", "CUDA_CACHE_MAXSIZE", "CUDA_CACHE_PATH", "CUDA_FORCE_PTX_JIT",
                                   "CUDA_DISABLE_PTX_JIT"}) {
        if (!context.variable(name).value_or("").empty()) options.push_back(option("--test_env=" + name, "it is set"));
    }
    bazel::TestPass pass = test_pass(context, "gpu", "testopts_gpu", options);
    pass.gpus = true;
    if (!context.host().gpus.empty() && gpus_of(context, vendor).empty())
        pass.not_run = std::string("this build is for GPUs from ") + vendor + ", and the host has none";
    return pass;
}

}  // namespace

Decision test_passes(Context& context) {
    const std::string hidden = uses_rocm(context) ? "ROCR_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
    std::vector<bazel::TestPass> passes{
        test_pass(context, "cpu", "testopts",
                  {option("--test_env=" + hidden + "=-1", "CPU tests fail if they all take the same GPU",
                          "https://github.com/tensorflow/tensorflow/issues/45664")})};
    if (context.dependency("CUDA") || uses_rocm(context)) {
        passes.push_back(gpu_pass(context, uses_rocm(context) ? "amd" : "nvidia"));
    } else if (context.flag("test_tag_filters_gpu") || context.flag("testopts_gpu")) {
        context.record("GPU tests", {"none", "this is no build for CUDA or ROCm"});
    }
    return {encode(passes), ""};
}

}  // namespace blocksmith::tensorflow
