// `configure` asks questions unless a variable holds the answer.

#include "tensorflow.hpp"

#include <blocksmith/python.hpp>

#include <algorithm>

namespace blocksmith::tensorflow {
namespace {

void filter_paths(Step& step) {
    const Strings unwanted = step.texts("path_filter");
    if (unwanted.empty()) return;
    for (const char* name : {"CPATH", "LIBRARY_PATH"}) {
        const Answer<std::string> value = step.variable(name);
        Strings kept;
        for (const std::string& folder : split(value.value, ':')) {
            const auto is_in_folder = [&](const std::string& part) { return contains(folder, part); };
            if (!value.known || std::none_of(unwanted.begin(), unwanted.end(), is_in_folder)) kept.push_back(folder);
        }
        step.set_variable(name, join(kept, ":")).because("path_filter takes out " + join(unwanted, ", "));
    }
}

void gather_binutils(Step& step) {
    const std::string folder = binutils_dir(step);
    step.make_directory(folder);
    step.run(
            "for tool in ar as cpp dwp gcc gcov ld ld.bfd ld.gold nm objcopy objdump strip; do "
            R"(if path=$(command -v $tool); then ln -sf "$path" .; fi; done)")
        .in(folder)
        .because("TensorFlow expects these in one directory, and RPATH wrappers lie apart");
}

void add_python_answers(Context& context, List& answers) {
    const std::string python = context.decide("python").as_text();
    answers.push_back(variable("PYTHON_BIN_PATH", contains(python, "/") ? python : context.which(python).value,
                               "the Python that the wheel is for"));
    answers.push_back(context.is_extension()
                          ? variable("PYTHON_LIB_PATH",
                                     join_path(context.install_dir(), context.decide("site_packages").as_text()),
                                     "the bundle's earlier extensions are there")
                          : variable("USE_DEFAULT_PYTHON_LIB_PATH", "1", "nothing is installed in the prefix yet"));
}

void add_rocm_answers(Context& context, List& answers) {
    answers.push_back(
        variable("TF_NEED_ROCM", yes_no(uses_rocm(context)), "with_rocm, or a dependency on ROCm or HIP"));
    if (!uses_rocm(context)) return;
    auto rocm = context.dependency("ROCm");
    if (!rocm) rocm = context.dependency("HIP");
    answers.push_back(rocm ? variable("ROCM_PATH", rocm->root, "the dependency")
                           : variable("ROCM_PATH", "/opt/rocm", "where AMD's packages put it"));
    answers.push_back(variable("HIP_PLATFORM", "amd", "HIP can target NVIDIA too"));
    const Strings targets = context.unit().amdgcn_capabilities;
    if (!targets.empty())
        answers.push_back(variable("TF_ROCM_AMDGPU_TARGETS", join(targets, ","), "as given, or else the host's GPUs"));
}

// Only a build whose check was waived gets this far.
void lift_bazel_limit(Context& context, List& answers) {
    const std::string highest = release_of(context).bazel_max;
    if (!exceeds_bazel_max(context, highest)) return;
    answers.push_back(variable("TF_IGNORE_MAX_BAZEL_VERSION", "1", "configure refuses a Bazel after " + highest));
}

std::string cublas_version(Context& context, const Dependency& cuda) {
    const Answer<std::string> header = context.read_file(cuda.root + "/include/cublas_api.h");
    if (!header.known) return "<the version in cublas_api.h>";
    const std::string own =
        version_in_macros(header.value, {"CUBLAS_VER_MAJOR", "CUBLAS_VER_MINOR", "CUBLAS_VER_PATCH"});
    // Before CUDA 10.1, cuBLAS has the toolkit's version.
    return own.empty() ? short_version(cuda.version) : own;
}

}  // namespace

std::string binutils_dir(Context& context) {
    return context.unit().work_dir + "/binutils";
}

Decision cuda_answers(Context& context) {
    const Dependency cuda = context.dependency("CUDA").value_or(Dependency());
    const auto cudnn = context.dependency("cuDNN"), nccl = context.dependency("NCCL");
    const auto tensorrt = context.dependency("TensorRT");
    List answers{variable("TF_CUDA_VERSION", short_version(cuda.version), "the dependency")};
    if (const Strings capabilities = compute_capabilities(context); !capabilities.empty()) {
        answers.push_back(
            variable("TF_CUDA_COMPUTE_CAPABILITIES", join(capabilities, ","), "as given, or else the host's GPUs"));
    }
    if (version_is(context, ">=1.14")) {
        answers.push_back(variable("TF_CUDA_PATHS", cuda.root, "or configure would search the system"));
        answers.push_back(variable("TF_CUBLAS_VERSION", cublas_version(context, cuda), "it differs from CUDA's"));
    }
    if (cudnn) {
        answers.push_back(variable("CUDNN_INSTALL_PATH", cudnn->root, "the dependency"));
        answers.push_back(variable("TF_CUDNN_VERSION", short_version(cudnn->version, 3), "the dependency"));
    }
    if (nccl) answers.push_back(variable("NCCL_INSTALL_PATH", nccl->root, "the dependency"));
    answers.push_back(nccl ? variable("TF_NCCL_VERSION", short_version(nccl->version, 3), "the dependency")
                           : variable("TF_NCCL_VERSION", version_is(context, "<1.13") ? "1.3" : "",
                                      "without a dependency, Bazel builds its own NCCL"));
    answers.push_back(variable("TF_NEED_TENSORRT", yes_no(tensorrt.has_value()), "whether TensorRT is a dependency"));
    if (tensorrt) {
        answers.push_back(variable("TENSORRT_INSTALL_PATH", tensorrt->root, "the dependency"));
        answers.push_back(variable("TF_TENSORRT_VERSION", tensorrt->version, "the dependency"));
    }
    return {answers, ""};
}

Decision configure_answers(Context& context) {
    const auto cuda = context.dependency("CUDA");
    const std::string flags = context.variable("CXXFLAGS").value;
    List answers{variable("CC_OPT_FLAGS", flags.empty() ? "-O2" : flags, "the toolchain's CXXFLAGS, for --config=opt"),
                 variable("TF_ENABLE_XLA", yes_no(context.flag("with_xla")), "with_xla"),
                 variable("TF_DOWNLOAD_CLANG", "0", "the toolchain's compiler is used"),
                 variable("TF_CUDA_CLANG", "0", "nvcc compiles for the GPU"),
                 variable("TF_SET_ANDROID_WORKSPACE", "0", "this is no build for Android"),
                 variable("TF_NEED_CUDA", yes_no(cuda.has_value()), "whether a dependency or the toolchain is CUDA")};
    if (version_is(context, ">=2.13")) {
        const bool is_clang = context.toolchain().families.compiler == "LLVM";
        answers.push_back(variable("TF_NEED_CLANG", yes_no(is_clang), "whether the toolchain's compiler is Clang"));
        if (is_clang)
            answers.push_back(variable("CLANG_COMPILER_PATH", compiler_path(context, "CC"), "not the system's Clang"));
    }
    add_python_answers(context, answers);
    add_system_library_answers(context, answers);
    add_rocm_answers(context, answers);
    lift_bazel_limit(context, answers);
    if (const auto mkl = context.dependency("mkl-dnn"))
        answers.push_back(variable("TF_MKL_ROOT", mkl->root, "the dependency on mkl-dnn"));
    if (!cuda) return {answers, ""};
    answers.push_back(variable("CUDA_TOOLKIT_PATH", cuda->root, "the dependency"));
    answers.push_back(variable("GCC_HOST_COMPILER_PATH", compiler_path(context, "CC"), "nvcc's host compiler"));
    answers.push_back(variable("GCC_HOST_COMPILER_PREFIX", binutils_dir(context), "or /usr/bin's binutils are used"));
    const Value more = context.decide("cuda_answers");
    answers.insert(answers.end(), more.items().begin(), more.items().end());
    return {answers, ""};
}

// An empty variable counts as no answer, so configure asks these all the same.
Decision empty_answers(Context& context) {
    Strings subjects;
    if (!context.dependency("CUDA")) return {subjects, ""};
    if (compute_capabilities(context).empty()) subjects.emplace_back("compute capabilities");
    if (!context.dependency("NCCL") && (version_is(context, "1.13") || version_is(context, ">=2.18")))
        subjects.emplace_back("NCCL");
    return {subjects, subjects.empty() ? "" : "configure asks for these, and gets an empty line for its default"};
}

void configure(Step& step) {
    if (step.round() > 0) return refuse_questions(step);
    check_packaging_tools(step);
    filter_paths(step);
    if (step.dependency("CUDA") || version_is(step, "<2")) gather_binutils(step);
    if (const auto python = step.dependency("Python"); python && version_is(step, ">=2.14")) {
        // Last, so that it hides no newer package.
        Strings path = split(step.variable("PYTHONPATH").value, ':');
        path.push_back(python->root + "/" + site_packages_of(python->version));
        step.set_variable("PYTHONPATH", join(path, ":"))
            .because("Bazel's own Python would miss the sitecustomize.py that reads EBPYTHONPREFIXES");
    }
    if (step.is_extension()) {
        const std::string packages = join_path(step.install_dir(), step.decide("site_packages").as_text());
        step.make_directory(packages);
        step.prepend_variable("PYTHONPATH", packages).because("the build imports the bundle's earlier extensions");
    }
    // Bazel's repository rules read these again, so they last beyond this step.
    for (const char* decision : {"configure_answers", "repository_variables"}) {
        for (const bazel::Variable& answer : step.decide<std::vector<bazel::Variable>>(decision))
            step.set_variable(answer.name, answer.value.as_text()).because(answer.why);
    }
    step.parent();
    watch_for_questions(step);
    if (step.host().cpu.arch == "aarch64") {
        step.edit(".tf_configure.bazelrc", "--copt=-mcpu=", "--per_file_copt=-.*XNNPACK/.*@-mcpu=")
            .may_fail()
            .because("XNNPACK picks an -march for each file, which -mcpu would contradict");
    }
}

}  // namespace blocksmith::tensorflow
