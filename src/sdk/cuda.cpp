#include <blocksmith/cuda.hpp>
#include <blocksmith/text.hpp>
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

}  // namespace blocksmith
