// Do CUDA, cuDNN, the compiler, the driver and the GPUs fit each other? The facts are in
// configs/compatibility/cuda.toml.

#include "tensorflow.hpp"

#include <blocksmith/cuda.hpp>

#include <algorithm>

namespace blocksmith::tensorflow {
namespace {

void check_capabilities(Context& context, const std::string& cuda) {
    const Strings capabilities = compute_capabilities(context);
    check_cuda_capabilities(context, cuda, capabilities);
    for (const std::string& capability : capabilities) {
        if (version_is(context, ">=1.12.1") && version_in(capability, "<3.5")) {
            context.error(
                "tensorflow-capability",
                "TensorFlow " + context.version() + " needs compute capability 3.5 or more; leave out " + capability);
        }
    }
    if (capabilities.empty() && !is_prebuilt(context)) {
        context.warning("tensorflow-no-capabilities",
                        "no compute capability is known, so TensorFlow's defaults are built, which may not fit your "
                        "GPUs; give --cuda-compute-capabilities or --host");
    }
}

void check_bfloat16(Context& context, const std::string& compiled) {
    const CudaFacts::Bfloat16 needs = cuda_facts(context).bfloat16;
    if (version_in(compiled, ">=" + needs.cudnn)) return;
    Strings capabilities = compute_capabilities(context);
    for (const host::Gpu& gpu : gpus_of(context, "nvidia")) capabilities.push_back(gpu.compute_capability);
    const auto hit = std::find_if(capabilities.begin(), capabilities.end(), [&](const std::string& capability) {
        return !capability.empty() && version_in(capability, ">=" + needs.capability);
    });
    if (hit == capabilities.end()) return;
    context.warning(
        "tensorflow-cudnn-bfloat16",
        "TensorFlow " + context.version() + " is compiled against cuDNN " + compiled + ", so on compute capability " +
            *hit +
            R"( a bfloat16 convolution aborts with "Invalid DNN data type: 7", whatever cuDNN is loaded later; )" +
            (is_prebuilt(context) ? "use a wheel of 2.12 or later, or " : "") + "build with cuDNN " + needs.cudnn +
            " or later (" + needs.link + ")");
}

void check_tested_cuda(Context& context, const std::string& cuda) {
    const std::string last = row_for(compatibility(context).cuda_limits, context.version()).value_or(CudaLimit{}).last;
    const std::string tested = release_of(context).cuda;
    const std::string subject = "TensorFlow " + context.version();
    if (!tested.empty() && short_version(tested, 1) != short_version(cuda, 1)) {
        const std::string start = subject + " is made for CUDA " + tested + ", so with " + cuda;
        const std::string remedy = "; use a CUDA " + short_version(tested, 1);
        if (is_prebuilt(context))
            return context.error("tensorflow-cuda-untested", start + " the wheel will find no GPU" + remedy,
                                 "dependencies");
        context.warning("tensorflow-cuda-untested", start + " it may need patches" + remedy, "dependencies");
    } else if (!last.empty() && !is_prebuilt(context) && !version_in(short_version(cuda), "<=" + last)) {
        context.warning("tensorflow-cuda-untested",
                        subject + " is known to build with CUDA up to " + last + ", so with " + cuda +
                            " it may need patches; use an earlier CUDA",
                        "dependencies");
    }
}

void check_tested_cudnn(Context& context, const std::string& compiled) {
    const std::string subject = "TensorFlow " + context.version();
    const auto loaded = context.dependency("cuDNN");
    if (!loaded || compiled.empty()) return;
    if (!is_prebuilt(context)) {
        const std::string made_for = short_version(release_of(context).cudnn, 1);
        if (made_for.empty() || made_for == short_version(compiled, 1)) return;
        return context.warning("tensorflow-cudnn-untested",
                               subject + " is made for cuDNN " + made_for + ", so with " + compiled +
                                   " it may need patches; use a cuDNN " + made_for,
                               "dependencies");
    }
    if (version_in(loaded->version, short_version(compiled, 1) + ",>=" + compiled)) return;
    context.error("tensorflow-cudnn-mismatch",
                  "the wheel of " + subject + " is compiled against cuDNN " + compiled + " and will refuse " +
                      loaded->version + "; use " + compiled + " or a later cuDNN " + short_version(compiled, 1),
                  "dependencies");
}

}  // namespace

void check_gpu_stack(Context& context) {
    const Decision cudnn = compiled_cudnn(context);
    const std::string compiled = cudnn.value.as_text();
    if (!compiled.empty()) {
        context.record("compiled cuDNN", cudnn);
        check_bfloat16(context, compiled);
    }
    const auto cuda = context.dependency("CUDA");
    if (!cuda || (is_prebuilt(context) && !is_cuda_wheel(context))) return;
    if (!context.dependency("cuDNN") && !lists_dependency(context, "cuDNN")) {
        context.error("tensorflow-cuda-without-cudnn",
                      "TensorFlow " + context.version() + " cannot use CUDA " + cuda->version +
                          " without cuDNN; add cuDNN to the dependencies",
                      "dependencies");
    }
    if (starts_with(cuda->version, "<")) return;  // the toolchain has a CUDA, but its recipe was not found
    check_capabilities(context, cuda->version);
    check_cuda_driver(context, cuda->version);
    if (!is_prebuilt(context)) check_cuda_gcc(context, cuda->version);
    check_tested_cuda(context, cuda->version);
    check_tested_cudnn(context, compiled);
}

}  // namespace blocksmith::tensorflow
