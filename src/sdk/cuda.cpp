#include <blocksmith/cuda.hpp>
#include <blocksmith/text.hpp>
#include <blocksmith/toolchain.hpp>
#include <blocksmith/version.hpp>
#include <blocksmith/version_tables.hpp>

namespace blocksmith {

CudaFacts cuda_facts(Context& context) {
    return context.data<CudaFacts>("compatibility/cuda.toml");
}

std::string plain_capability(std::string_view capability) {
    return std::string(capability.substr(0, capability.find_first_not_of("0123456789.")));
}

std::optional<CudaMisfit> cuda_misfit(Context& context, const std::string& cuda, const std::string& capability) {
    if (starts_with(cuda, "<")) return std::nullopt;
    const auto row = row_for(cuda_facts(context).capabilities, plain_capability(capability));
    if (!row) return std::nullopt;
    const std::string subject = "CUDA " + cuda + " cannot compile for compute capability " + capability;
    const std::string &first = row->first_cuda, &last = row->last_cuda;
    if (!first.empty() && version_in(cuda, "<" + first))
        return CudaMisfit{"cuda-too-old", subject + "; use CUDA " + first + " or later"};
    if (!last.empty() && version_in(short_version(cuda), ">" + last))
        return CudaMisfit{"cuda-too-new", subject + "; use CUDA " + last + " or earlier"};
    return std::nullopt;
}

void check_cuda_capabilities(Context& context, const std::string& cuda, const Strings& capabilities) {
    for (const std::string& capability : capabilities) {
        if (const auto found = cuda_misfit(context, cuda, capability))
            context.error(found->id, found->message + ", or other --cuda-compute-capabilities", "dependencies");
    }
    // A node may build for others.
    for (const host::Gpu& gpu : context.host().gpus) {
        const std::string& capability = gpu.compute_capability;
        if (gpu.vendor != "nvidia" || capability.empty() || contains(capabilities, capability)) continue;
        if (const auto found = cuda_misfit(context, cuda, capability))
            context.warning(found->id, "the host's " + gpu.name + " may be of no use: " + found->message);
    }
}

void check_cuda_driver(Context& context, const std::string& cuda) {
    const auto toolkit = row_for(cuda_facts(context).toolkits, cuda);
    if (!toolkit) return;
    for (const host::Gpu& gpu : context.host().gpus) {
        const std::string &driver = gpu.driver, &needed = toolkit->driver;
        if (gpu.vendor != "nvidia" || driver.empty() || version_in(driver, ">=" + needed)) continue;
        context.warning("cuda-driver",
                        join_words({"CUDA", cuda, "needs driver", needed, "or later, so with", driver, context.name(),
                                    "will find no GPU; update the driver, or use an older CUDA"}));
    }
}

void check_cuda_gcc(Context& context, const std::string& cuda) {
    const auto toolkit = row_for(cuda_facts(context).toolkits, cuda);
    const auto gcc = gcc_of(context);
    if (!toolkit || !gcc) return;
    const std::string highest = std::to_string(toolkit->gcc);
    if (version_in(short_version(gcc->version, 1), "<=" + highest)) return;
    context.warning("cuda-gcc", "CUDA " + cuda + " supports GCC up to " + highest + ", so nvcc may refuse GCC " +
                                    gcc->version + "; use an older toolchain or a newer CUDA");
}

}  // namespace blocksmith
