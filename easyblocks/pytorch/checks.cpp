// What would otherwise show only after hours of compiling. The facts are in configs/compatibility/pytorch.toml.

#include "pytorch.hpp"

#include <blocksmith/cuda.hpp>
#include <blocksmith/paths.hpp>
#include <blocksmith/shell.hpp>
#include <blocksmith/version_tables.hpp>

namespace blocksmith::pytorch {
namespace {

bool is_on(const std::string& value) {
    return contains(Strings{"1", "ON", "YES", "TRUE", "Y"}, to_upper(value));
}

void check_custom_options(Context& context) {
    for (const std::string& word : split_command(join_words(context.texts("custom_opts")))) {
        if (!context.matches(R"(^[A-Za-z_]\w*=)", word))
            context.error("invalid-parameter", "'" + word + "' is not of the form NAME=VALUE", "custom_opts");
    }
}

void check_cuda(Context& context, const Release& release, const std::string& cuda) {
    const Strings& capabilities = context.unit().cuda_compute_capabilities;
    const std::string subject = "PyTorch " + context.version();
    if (capabilities.empty()) {
        context.warning("no-cuda-compute-capabilities",
                        "no compute capability is known, so PyTorch is compiled for all that it knows, which takes "
                        "many hours more; give --cuda-compute-capabilities or --host");
    }
    for (const std::string& capability : capabilities) {
        const std::string& last = release.last_capability;
        if (last.empty() || version_in(plain_capability(capability), "<=" + last)) continue;
        context.warning("pytorch-capability",
                        join_words({subject, "knows compute capabilities up to", last + ",", "so with", capability,
                                    "no C++ extension compiles unless it is patched; use a later PyTorch"}));
    }
    if (starts_with(cuda, "<")) return;  // the toolchain has a CUDA, but its recipe was not found
    check_cuda_capabilities(context, cuda, capabilities);
    check_cuda_driver(context, cuda);
    if (!contains(assigned_value(context, "CMAKE_CUDA_FLAGS"), "-allow-unsupported-compiler"))
        check_cuda_gcc(context, cuda);
    if (!version_in(cuda, release.cuda)) {
        context.warning("pytorch-cuda-untested",
                        subject + " is made for CUDA " + release.cuda + ", so with " + cuda + " it may need patches",
                        "dependencies");
    }
}

void check_accelerators(Context& context, const Release& release) {
    const auto cuda = context.dependency("CUDA");
    if (cuda) check_cuda(context, release, cuda->version);
    if (!rocm_of(context)) return;
    if (cuda) {
        context.error("conflicting-parameters", "PyTorch is built for CUDA or for ROCm; make one module for each",
                      "dependencies");
    }
    if (context.unit().amdgcn_capabilities.empty()) {
        context.warning("pytorch-capability",
                        "no AMD GPU target is known, so CMake stops unless it finds a GPU; give amdgcn_capabilities "
                        "or --host");
    }
}

/// None if CMake's cache lacks the variable.
std::optional<std::string> cached_value(const Strings& cache, const std::string& name) {
    for (const std::string& line : cache) {
        if (starts_with(line, name + ":")) return line.substr(line.find('=') + 1);
    }
    return std::nullopt;
}

// PyTorch's CMake files switch off what they cannot find, with a warning among a thousand lines.
void check_features(Context& context, const Strings& cache) {
    const auto is_dropped = [&](const std::string& name) {
        const std::optional<std::string> taken = cached_value(cache, name);
        return taken && !is_on(*taken);
    };
    const auto message = [](const std::string& name, const std::string& software) {
        return "CMake has switched " + name + " off, although the recipe asks for " + software + "; the log has its " +
               "warning. To build without it, add " + name + "=0 to custom_opts";
    };
    for (const auto& [name, software] : VariableTable{{"USE_CUDA", "CUDA"}, {"USE_ROCM", "ROCm"}}) {
        if (is_on(assigned_value(context, name)) && is_dropped(name))
            context.error("pytorch-feature-dropped", message(name, software));
    }
    for (const Library& row : compatibility(context).libraries) {
        if (row.with && context.dependency(row.dependency) && is_dropped(row.variable) &&
            is_on(assigned_value(context, row.variable)))
            context.warning("pytorch-feature-dropped", message(row.variable, row.dependency));
    }
}

// NNPACK and its kin download what third_party lacks.
void check_downloads(Context& context) {
    if (context.parameter("download_dep_fail") == false) return;
    Strings names;
    for (const std::string& file : context.glob(context.start_dir(), "build/confu-srcs/*/*").value_or({})) {
        const std::string name = base_name(parent_path(file));
        if (!contains(names, name)) names.push_back(name);
    }
    if (names.empty()) return;
    context.error("downloaded-dependency",
                  "CMake has downloaded " + join(names, ", ") + " by itself; add that to the sources");
}

}  // namespace

void check_recipe(Context& context) {
    const Compatibility data = compatibility(context);
    const auto release = row_for(data.releases, context.version());
    if (!release) {
        context.warning("pytorch-unknown-version",
                        "PyTorch " + context.version() +
                            " is newer than those that Blocksmith knows; it is built the same way, so read the plan "
                            "with explain",
                        "version");
    }
    if (const auto python = context.dependency("Python");
        python && release && !version_in(python->version, release->python)) {
        context.warning("pytorch-python-version",
                        "PyTorch " + context.version() + " is untested with Python " + python->version +
                            " and may not compile; use Python " + release->python,
                        "dependencies");
    }
    check_custom_options(context);
    if (assigned_value(context, "BLAS").empty()) {
        context.error("missing-blas",
                      "PyTorch needs MKL, FlexiBLAS, BLIS or OpenBLAS; use a toolchain with one, or give BLAS=... in "
                      "custom_opts",
                      "toolchain");
    }
    check_accelerators(context, release.value_or(Release{}));
    check_test_parameters(context);
}

void check_configuration(Context& context) {
    check_features(context, split(context.read_file(context.start_dir() + "/build/CMakeCache.txt").value_or(""), '\n'));
    check_downloads(context);
}

}  // namespace blocksmith::pytorch
