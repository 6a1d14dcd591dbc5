#include <blocksmith/cuda.hpp>
#include <blocksmith/text.hpp>
#include <blocksmith/version.hpp>
#include <blocksmith/version_tables.hpp>

namespace blocksmith {

std::string plain_capability(std::string_view capability) {
    return std::string(capability.substr(0, capability.find_first_not_of("0123456789.")));
}

std::optional<CudaMisfit> cuda_misfit(Context& context, const std::string& cuda, const std::string& capability) {
    if (starts_with(cuda, "<")) return std::nullopt;
    const Value row = row_for(context.data("compatibility/cuda.toml")["capabilities"], plain_capability(capability));
    const std::string subject = "CUDA " + cuda + " cannot compile for compute capability " + capability;
    const std::string first = row["first_cuda"].text_or(), last = row["last_cuda"].text_or();
    if (!first.empty() && version_in(cuda, "<" + first))
        return CudaMisfit{"cuda-too-old", subject + "; use CUDA " + first + " or later"};
    if (!last.empty() && version_in(short_version(cuda), ">" + last))
        return CudaMisfit{"cuda-too-new", subject + "; use CUDA " + last + " or earlier"};
    return std::nullopt;
}

}  // namespace blocksmith
