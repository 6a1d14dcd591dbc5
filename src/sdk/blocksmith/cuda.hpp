#pragma once

#include <blocksmith/context.hpp>

namespace blocksmith {

/// configs/compatibility/cuda.toml
struct CudaFacts {
    struct Capability {
        std::string versions, first_cuda, last_cuda;
        BLOCKSMITH_FIELDS(versions, first_cuda, last_cuda)
    };
    struct Toolkit {
        std::string versions, driver;
        int gcc = 0;
        BLOCKSMITH_FIELDS(versions, required(driver), required(gcc))
    };
    struct Bfloat16 {
        std::string capability, cudnn, link;
        BLOCKSMITH_FIELDS(required(capability), required(cudnn), required(link))
    };

    std::vector<Capability> capabilities;
    std::vector<Toolkit> toolkits;
    Bfloat16 bfloat16;
    BLOCKSMITH_FIELDS(required(capabilities), required(toolkits), required(bfloat16))
};
CudaFacts cuda_facts(Context& context);

/// Without the letter of a variant: "9.0" for "9.0a".
std::string plain_capability(std::string_view capability);

struct CudaMisfit {
    std::string id;  ///< cuda-too-old or cuda-too-new
    std::string message;
};

/// Why that version of CUDA cannot compile for a compute capability; nothing if it can, or if the version is a
/// placeholder.
std::optional<CudaMisfit> cuda_misfit(Context& context, const std::string& cuda, const std::string& capability);

// For the step `check` of software that is built for that version of CUDA.
/// An error for each of the capabilities that it cannot compile for, and a warning for any other GPU of the host.
void check_cuda_capabilities(Context& context, const std::string& cuda, const Strings& capabilities);
/// A warning if the host's driver is too old for it.
void check_cuda_driver(Context& context, const std::string& cuda);
/// A warning if the build's GCC is too new for its nvcc.
void check_cuda_gcc(Context& context, const std::string& cuda);

}  // namespace blocksmith
