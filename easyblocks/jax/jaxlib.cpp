// JAX's build/build.py calls Bazel, and hands it the options that BazelBuild decides on.

#include <blocksmith/bazel.hpp>
#include <blocksmith/cuda.hpp>
#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>
#include <blocksmith/version_tables.hpp>

namespace blocksmith::jax {
namespace {

using bazel::option;
using bazel::variable;

/// From 0.4.34, Bazel's rules find CUDA, and Clang compiles for it.
bool has_hermetic_cuda(Context& context) {
    return version_in(context.version(), ">=0.4.34");
}

std::optional<Dependency> clang_of(Context& context) {
    const std::optional<Dependency> clang = context.dependency("Clang");
    return clang ? clang : context.dependency("LLVM");
}

void check(Step& step) {
    step.parent();
    const auto cuda = step.dependency("CUDA");
    if (!cuda) return;
    const auto require = [&](bool is_there, const std::string& name) {
        if (!is_there) step.error("missing-dependency", "jaxlib needs " + name + " to use CUDA", "dependencies");
    };
    require(step.dependency("cuDNN").has_value(), "cuDNN");
    if (has_hermetic_cuda(step)) require(clang_of(step).has_value(), "Clang");
    const Strings& capabilities = step.unit().cuda_compute_capabilities;
    if (capabilities.empty()) {
        step.warning("no-cuda-compute-capabilities",
                     "no compute capability is known, so JAX's defaults are built; give --cuda-compute-capabilities");
    }
    if (starts_with(cuda->version, "<")) return;  // the toolchain has a CUDA, but its recipe was not found
    check_cuda_capabilities(step, cuda->version, capabilities);
    check_cuda_driver(step, cuda->version);
    if (!has_hermetic_cuda(step)) check_cuda_gcc(step, cuda->version);
}

void configure(Step& step) {
    step.parent();
    if (const auto binutils = step.dependency("binutils")) {
        step.set_variable("GCC_HOST_COMPILER_PREFIX", binutils->root + "/bin")
            .because("Bazel's CUDA toolchain would take ld and ar from /usr/bin");
    }
    if (step.dependency("CUDA"))
        step.set_variable("GCC_HOST_COMPILER_PATH", step.which(step.variable("CC").value_or("gcc")).value);
}

void add_hermetic_cuda(Context& context, List& options) {
    const char* why = "Bazel would download a CUDA of its own";
    const auto set = [&](const std::string& assignment) { options.push_back(option("--repo_env=" + assignment, why)); };
    for (const char* name : {"CUDA", "cuDNN", "NCCL"}) {
        if (const auto part = context.dependency(name)) set(join({"LOCAL_", to_upper(name), "_PATH=", part->root}, ""));
    }
    if (const auto cuda = context.dependency("CUDA")) set("HERMETIC_CUDA_VERSION=" + short_version(cuda->version));
    if (const auto cudnn = context.dependency("cuDNN"))
        set("HERMETIC_CUDNN_VERSION=" + short_version(cudnn->version, 3));
    Strings targets;
    for (const std::string& capability : context.unit().cuda_compute_capabilities)
        targets.push_back("sm_" + replace_all(capability, ".", ""));
    if (!targets.empty()) {
        options.push_back(option("--repo_env=HERMETIC_CUDA_COMPUTE_CAPABILITIES=" + join(targets, ","),
                                 "the build's compute capabilities"));
    }
    options.push_back(option("--@local_config_cuda//:cuda_compiler=clang", "Clang compiles the kernels too"));
    options.push_back(option("--@local_config_cuda//cuda:include_cuda_libs=true", "it links the dependencies"));
}

Decision build_options(Context& context) {
    List options{option("--subcommands", "the log shows each compiler call")};
    for (const std::string& flag : split_words(context.variable("CXXFLAGS").value))
        options.push_back(option("--copt=" + flag, "the toolchain's $CXXFLAGS"));
    if (context.dependency("CUDA") && has_hermetic_cuda(context)) add_hermetic_cuda(context, options);
    return bazel::extended(context, options);
}

Decision action_variables(Context& context) {
    return bazel::extended(context,
                           {variable("PYTHONPATH", {}, "the build imports the dependencies' Python packages"),
                            variable("EBPYTHONPREFIXES", {}, "some modules name their Python packages only there")});
}

void add_cuda(Step& step, Options& options) {
    const auto cuda = step.dependency("CUDA"), cudnn = step.dependency("cuDNN");
    if (!cuda || !cudnn) {
        if (!has_hermetic_cuda(step)) options.add("--noenable_cuda", "CUDA is not a dependency");
        return;
    }
    const char* why = "CUDA and cuDNN are dependencies";
    options.set("--cuda_version", short_version(cuda->version), why);
    options.set("--cudnn_version", short_version(cudnn->version, 3), why);
    if (const Strings& capabilities = step.unit().cuda_compute_capabilities; !capabilities.empty())
        options.set("--cuda_compute_capabilities", join(capabilities, ","), "the build's compute capabilities");
    if (!has_hermetic_cuda(step)) {
        options.add("--enable_cuda", why).set("--cuda_path", cuda->root, why).set("--cudnn_path", cudnn->root, why);
        options.add(step.dependency("NCCL") ? "--enable_nccl" : "--noenable_nccl", "it follows the dependency NCCL");
    } else if (const auto clang = clang_of(step)) {
        options.add("--use_clang=true", why).set("--clang_path", clang->root + "/bin/clang++", why);
    }
}

std::string passed_to_bazel(Step& step, const std::string& kind, const std::string& script_option) {
    Strings words;
    for (const bazel::Option& each : step.decide<std::vector<bazel::Option>>(kind + "_options")) {
        step.record("bazel " + kind + " option", {each.option, each.why, each.source});
        words.push_back(shell_quote(script_option + each.option));
    }
    return join_words(words);
}

void build(Step& step) {
    const bool has_subcommands = version_in(step.version(), ">=0.4.36");
    Options options(step, "buildopts");
    options.add("--target_cpu_features=default", "the toolchain's flags choose the instructions");
    add_cuda(step, options);
    if (!step.flag("use_mkl_dnn")) {
        options.add(has_subcommands ? "--disable_mkl_dnn" : "--noenable_mkl_dnn", "use_mkl_dnn is false");
    } else if (!has_subcommands) {
        options.add("--enable_mkl_dnn", "use_mkl_dnn");
    }
    const std::string script = step.flag("buildcmd") ? step.text("buildcmd") : python_program(step) + " build/build.py";
    // Of two options for Bazel the later wins, so the recipe's come last.
    step.run(join_words({step.text("prebuildopts"), script, has_subcommands ? "build" : "",
                         passed_to_bazel(step, "startup", "--bazel_startup_options="),
                         passed_to_bazel(step, "build", "--bazel_options="), options.text()}))
        .id("build")
        .jobs(static_cast<int>(step.decide("bazel_jobs").as_integer()));
}

void test(Step& step) {
    step.flag("test_targets") ? step.parent() : step.parent_step("PythonPackage", "test");
}

void install(Step& step) {
    step.parent();
    step.parent_step("PythonPackage", "install");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("jaxlib", "Builds the wheels of JAX's compiled part with Bazel")
        .versions(">=0.1.70")
        .extends("BazelBuild")
        .extends("PythonPackage")
        .parameter("use_mkl_dnn", "bool", true, "Compute with oneDNN on the CPU")
        .shell_parameter("install_src", "text", "dist/*.whl", "The wheels to install")
        .decision("build_options", build_options)
        .decision("action_variables", action_variables)
        .step("check", check)
        .step("configure", configure)
        .skip("download")
        .step("build", build)
        .step("test", test)
        .step("install", install);
}

}  // namespace blocksmith::jax
