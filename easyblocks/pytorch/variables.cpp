#include "pytorch.hpp"

#include <blocksmith/scientific.hpp>
#include <blocksmith/shell.hpp>

#include <algorithm>

namespace blocksmith::pytorch {
namespace {

const char* one_if(bool wanted) {
    return wanted ? "1" : "0";
}

// Not what is only loaded with another, such as the pybind11 of SciPy-bundle, which may be too old.
bool has_library(Context& context, const Library& row) {
    if (row.indirect) return context.dependency(row.dependency).has_value();
    return scientific::is_listed_in(context, "dependencies", row.dependency) ||
           scientific::is_listed_in(context, "builddependencies", row.dependency);
}

void add_libraries(Context& context, const Compatibility& data, BuildVariables& variables) {
    for (const Library& row : data.libraries) {
        if (!version_is(context, row.versions)) continue;
        if (has_library(context, row)) {
            variables.push_back({row.variable, one_if(row.with), row.dependency + " is a dependency"});
        } else if (!row.off_from.empty() && version_is(context, ">=" + row.off_from)) {
            variables.push_back({row.variable, one_if(!row.with), row.dependency + " is not a dependency"});
        }
    }
    for (const LeftOut& row : data.left_out) {
        if (version_is(context, row.versions) && (row.arch.empty() || row.arch == context.host().cpu.arch))
            variables.push_back({row.variable, "0", row.why});
    }
}

void add_accelerators(Context& context, BuildVariables& variables) {
    const bool has_cuda = context.dependency("CUDA").has_value();
    const auto rocm = rocm_of(context);
    variables.push_back({"USE_CUDA", one_if(has_cuda), "it follows the dependency CUDA"});
    variables.push_back({"USE_ROCM", one_if(rocm.has_value()), "it follows the dependency ROCm or HIP"});
    if (rocm) variables.push_back({"ROCM_PATH", rocm->root, "it would look in /opt/rocm"});
    if (!has_cuda) return;
    if (const auto cudnn = context.dependency("cuDNN")) {
        variables.push_back({"CUDNN_LIB_DIR", cudnn->root + "/lib64", "cuDNN is a dependency"});
        variables.push_back({"CUDNN_INCLUDE_DIR", cudnn->root + "/include", "cuDNN is a dependency"});
    }
    if (const auto nccl = context.dependency("NCCL"))
        variables.push_back({"NCCL_INCLUDE_DIR", nccl->root + "/include", "NCCL is a dependency"});
}

std::optional<std::string> custom_value(const Strings& custom, const std::string& name) {
    const auto last = std::find_if(custom.rbegin(), custom.rend(),
                                   [&](const std::string& word) { return starts_with(word, name + "="); });
    if (last == custom.rend()) return std::nullopt;
    return scan_shell(last->substr(name.size() + 1)).unquoted;
}

Strings custom_words(Context& context) {
    return split_command(join_words(context.texts("custom_opts")));
}

}  // namespace

std::optional<Dependency> rocm_of(Context& context) {
    const std::optional<Dependency> rocm = context.dependency("ROCm");
    return rocm ? rocm : context.dependency("HIP");
}

Decision blas(Context& context) {
    const auto chosen = [](const std::string& library, const VariableTable& table) {
        BuildVariables variables;
        for (const auto& [name, value] : table) variables.push_back({name, value, "the BLAS is " + library});
        return Decision{encode(variables), ""};
    };
    if (const auto mkl = context.dependency("imkl")) {
        const char* below = version_in(mkl->version, ">=2021") ? "/mkl/latest" : "/mkl";
        return chosen("MKL",
                      {{"BLAS", "MKL"}, {"INTEL_MKL_DIR", context.variable("MKLROOT").value_or(mkl->root + below)}});
    }
    if (context.dependency("FlexiBLAS") && version_is(context, ">=1.11"))
        return chosen("FlexiBLAS", {{"BLAS", "FlexiBLAS"}, {"WITH_BLAS", "flexi"}});
    if (const auto blis = context.dependency("BLIS"); blis && version_is(context, ">=1.9"))
        return chosen("BLIS", {{"BLAS", "BLIS"}, {"BLIS_HOME", blis->root}, {"USE_MKLDNN_CBLAS", "ON"}});
    // BLAS=Eigen only keeps it from looking for MKL: WITH_BLAS says what the tensors use.
    if (context.dependency("OpenBLAS")) return chosen("OpenBLAS", {{"BLAS", "Eigen"}, {"WITH_BLAS", "open"}});
    return {List(), "the build has no BLAS"};
}

Decision build_variables(Context& context) {
    const bool is_debug = context.toolchain().options.debug;
    const bool has_type = context.flag("build_type");
    BuildVariables variables{
        {"PYTORCH_BUILD_VERSION", context.version(), "it would call itself a pre-release"},
        {"PYTORCH_BUILD_NUMBER", "1", "setup.py needs it with the version"},
        {"MAX_JOBS", std::to_string(context.parallel()), "Ninja would use the whole machine"},
        {"CMAKE_BUILD_TYPE", has_type ? context.text("build_type") : (is_debug ? "Debug" : "Release"),
         has_type ? "build_type is set" : "it follows the toolchain option debug"},
        {"USE_IBVERBS", "1", "Gloo can then use InfiniBand"}};
    for (BuildVariable& each : context.decide<BuildVariables>("blas")) variables.push_back(std::move(each));
    add_libraries(context, compatibility(context), variables);
    add_accelerators(context, variables);
    return {encode(variables), ""};
}

std::string assignments(Context& context) {
    const Strings custom = custom_words(context);
    Strings words;
    for (const BuildVariable& each : context.decide<BuildVariables>("build_variables")) {
        if (custom_value(custom, each.name)) continue;
        context.record(each.name, {each.value, each.why});
        words.push_back(each.name + "=" + shell_quote(each.value));
    }
    return join_words({join_words(words), join_words(custom)});
}

std::string install_prefix(Context& context) {
    return join_words({context.text("preinstallopts"), assignments(context)});
}

std::string assigned_value(Context& context, const std::string& name) {
    if (const auto custom = custom_value(custom_words(context), name)) return *custom;
    std::string value;
    for (const BuildVariable& each : context.decide<BuildVariables>("build_variables")) {
        if (each.name == name) value = each.value;
    }
    return value;
}

void set_gpu_targets(Step& step) {
    const UnitFacts& unit = step.unit();
    const char* why = "it would compile for the GPUs of this node, or for all that it knows";
    if (step.dependency("CUDA") && !unit.cuda_compute_capabilities.empty())
        step.set_variable("TORCH_CUDA_ARCH_LIST", join(unit.cuda_compute_capabilities, ";")).because(why);
    if (rocm_of(step) && !unit.amdgcn_capabilities.empty())
        step.set_variable("PYTORCH_ROCM_ARCH", join(unit.amdgcn_capabilities, ";")).because(why);
}

}  // namespace blocksmith::pytorch
