#pragma once

#include <blocksmith/context.hpp>

namespace blocksmith {

/// Without the letter of a variant: "9.0" for "9.0a".
std::string plain_capability(std::string_view capability);

struct CudaMisfit {
    std::string id;  ///< cuda-too-old or cuda-too-new
    std::string message;
};

/// Why that version of CUDA cannot compile for a compute capability; nothing if it can, or if the version is a
/// placeholder. The facts are in configs/compatibility/cuda.toml.
std::optional<CudaMisfit> cuda_misfit(Context& context, const std::string& cuda, const std::string& capability);

}  // namespace blocksmith
