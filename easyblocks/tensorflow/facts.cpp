#include "tensorflow.hpp"

#include <blocksmith/cuda.hpp>

#include <algorithm>

namespace blocksmith::tensorflow {
namespace {

/// A dependency or a patch, as a recipe gives it.
struct Named {
    std::string name;
    BLOCKSMITH_FIELDS(name)
};

std::string macro_in(const std::string& header, const std::string& name) {
    for (const std::string& line : split(header, '\n')) {
        const Strings words = split_words(line);
        if (words.size() > 2 && words[0] == "#define" && words[1] == name) return words[2];
    }
    return "";
}

}  // namespace

bool version_is(Context& context, const char* range) {
    return version_in(context.version(), range);
}

Compatibility compatibility(Context& context) {
    return context.data<Compatibility>("compatibility/tensorflow.toml");
}

Release release_of(Context& context) {
    return row_for(compatibility(context).releases, context.version()).value_or(Release{});
}

bool exceeds_bazel_max(Context& context, const std::string& highest) {
    const std::string bazel = context.decide("bazel_version").text_or();
    return !bazel.empty() && !highest.empty() && version_in(bazel, ">" + highest);
}

bool lists_dependency(Context& context, const std::string& name) {
    for (const char* parameter : {"dependencies", "builddependencies"}) {
        const Value listed = context.raw_parameter(parameter);
        for (const Value& dependency : listed.items()) {
            if (decode_if_table<Named>(dependency).name == name) return true;
        }
    }
    const std::vector<Dependency> all = context.dependencies();
    return std::any_of(all.begin(), all.end(), [&](const Dependency& each) { return each.name == name; });
}

bool has_patch(Context& context, const Strings& patterns) {
    const Value patches = context.parameter("patches");
    for (const Value& patch : patches.items()) {
        const std::string name = to_lower(patch.is_dict() ? decode<Named>(patch).name : patch.text_or());
        for (const std::string& pattern : patterns) {
            if (matches_wildcard(pattern, name)) return true;
        }
    }
    return false;
}

bool is_prebuilt(Context& context) {
    const std::vector<SourceFile> sources = context.sources();
    return !sources.empty() && ends_with(sources.front().name, ".whl");
}

bool is_cuda_wheel(Context& context) {
    const std::string name = to_lower(context.sources().front().name);
    return contains(name, "gpu") || (version_is(context, ">=2.1") && !contains(name, "cpu") && !contains(name, "rocm"));
}

bool uses_rocm(Context& context) {
    return context.flag("with_rocm") || (context.parameter("with_rocm").is_none() &&
                                         (lists_dependency(context, "ROCm") || lists_dependency(context, "HIP")));
}

bool uses_sycl(Context& context) {
    return context.flag("with_sycl") ||
           (context.parameter("with_sycl").is_none() &&
            (lists_dependency(context, "ComputeCpp") || lists_dependency(context, "triSYCL")));
}

Strings compute_capabilities(Context& context) {
    Strings capabilities = context.unit().cuda_compute_capabilities;
    for (std::string& each : capabilities) each = plain_capability(each);
    return capabilities;
}

std::vector<host::Gpu> gpus_of(Context& context, const char* vendor) {
    std::vector<host::Gpu> found;
    for (const host::Gpu& gpu : context.host().gpus) {
        if (gpu.vendor == vendor) found.push_back(gpu);
    }
    return found;
}

std::string version_in_macros(const std::string& header, const Strings& macros) {
    Strings parts;
    for (const std::string& macro : macros) parts.push_back(macro_in(header, macro));
    return contains(parts, "") ? "" : join(parts, ".");
}

Decision compiled_cudnn(Context& context) {
    if (is_prebuilt(context)) {
        return {is_cuda_wheel(context) ? release_of(context).cudnn : "", "what the official wheels are built with",
                "https://www.tensorflow.org/install/source#gpu"};
    }
    const auto cudnn = context.dependency("cuDNN");
    if (!cudnn || !context.dependency("CUDA")) return {"", ""};
    // The numbers moved to a header of their own in cuDNN 8.
    for (const char* name : {"/include/cudnn_version.h", "/include/cudnn.h"}) {
        const std::string header = context.read_file(cudnn->root + name).value_or("");
        const std::string version = version_in_macros(header, {"CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL"});
        if (!version.empty()) return {version, "read from " + cudnn->root + name};
    }
    return {short_version(cudnn->version, 3), "the dependency's version; its headers are not there to be read"};
}

std::string compiler_path(Context& context, const std::string& variable) {
    const bool is_wrapped = context.toolchain().options.usempi;
    const std::string name = context.variable(is_wrapped ? variable + "_SEQ" : variable).value;
    return context.which(!name.empty() ? name : variable == "CC" ? "gcc" : "g++").value;
}

}  // namespace blocksmith::tensorflow
