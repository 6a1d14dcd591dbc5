#include <blocksmith/scientific.hpp>
#include <blocksmith/toolchain.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

/// A feature of the processor, and the kernels that need it.
constexpr std::pair<const char*, const char*> kernels_by_feature[] = {
    {"sse4_2", "sse sse-assembly"}, {"avx", "avx"}, {"avx2", "avx2"}, {"avx512f", "avx512"}, {"vsx", "vsx"}};

constexpr std::pair<const char*, const char*> switches[] = {{"with_shared", "--enable-shared"},
                                                            {"with_generic_kernel", "--enable-generic"},
                                                            {"with_single", "--enable-single-precision"}};

Decision uses_feature(Context& context, const std::string& feature) {
    if (const Value asked = context.parameter("use_" + feature); !asked.is_none())
        return {asked, "the recipe's use_" + feature, ""};
    if (!context.flag("auto_detect_cpu_features")) return {false, "auto_detect_cpu_features is off", ""};
    if (is_generic_build(context)) return {false, "--optarch=GENERIC", ""};
    const bool has_it = contains(context.host().cpu.features, feature);
    return {has_it, context.host().name + (has_it ? " has " : " lacks ") + feature, ""};
}

void amend(Step& step) {
    step.parent();
    if (!step.toolchain().options.openmp) return;
    step.add_iteration({}).because("for the library without OpenMP");
    step.add_iteration({}).because("for the library with OpenMP");
}

void check(Step& step) {
    step.parent();
    require_lapack(step);
}

void add_gpus(Step& step, Options& options) {
    const auto cuda = step.dependency("CUDA");
    if (!cuda) return;
    options.add("--enable-nvidia-gpu", "CUDA is a dependency");
    for (const char* name : {"--with-cuda-path", "--with-cuda-sdk-path"})
        options.set(name, cuda->root, "CUDA is a dependency");
    const char* option = "--with-NVIDIA-GPU-compute-capability";
    if (options.recipe_has(option)) return;
    const Strings architectures = cuda_architectures(step);
    if (architectures.size() > 1) {
        step.error("invalid-parameter", "ELPA is built for one compute capability, not for " +
                                            join(step.unit().cuda_compute_capabilities, " and "));
    }
    if (architectures.size() != 1) return;
    options.set(option, "sm_" + architectures[0], "the GPU generation to build for");
    if (architectures[0] == "80" && version_in(step.version(), ">=2021.11"))
        options.add("--enable-nvidia-sm80-gpu", "it has kernels of their own for these GPUs");
}

void configure(Step& step) {
    const ToolchainOptions& toolchain = step.toolchain().options;
    Options options(step, "configopts");
    options.add(toolchain.openmp && step.iteration() > 0 ? "--enable-openmp" : "--disable-openmp",
                toolchain.openmp ? "there is a library with OpenMP and one without" : whether_option("openmp", false));
    if (toolchain.pic) options.add("--with-pic", whether_option("pic", true));
    for (const auto& [parameter, option] : switches) {
        if (step.flag(parameter)) options.add(option, parameter);
    }
    for (const auto& [feature, kernels] : kernels_by_feature) {
        const Decision decision = uses_feature(step, feature);
        for (const std::string& kernel : split_words(kernels))
            options.add((decision.value.truthy() ? "--enable-" : "--disable-") + kernel, decision.why);
    }
    const std::string why = whether_option("usempi", toolchain.usempi);
    options.add(toolchain.usempi ? "--with-mpi=yes" : "--with-mpi=no", why);
    options.add(toolchain.usempi ? R"(LIBS="$LIBSCALAPACK")" : R"(LIBS="$LIBLAPACK")", why);
    add_gpus(step, options);

    step.set_variable("CPP", compiler_is(step, "LLVM")    ? "clang -E"
                             : compiler_is(step, "NVHPC") ? "nvc -E"
                                                          : "cpp")
        .because("it sends Fortran through the preprocessor, which an MPI wrapper would refuse");
    if (step.is_file("manual_cpp").value_or(false))
        step.edit("manual_cpp", "\\A#!/usr/bin/python\\n", "#!/usr/bin/env python\n").may_fail();
    step.parent({{"configopts", options.text()}});
}

void build(Step& step) {
    step.parent({{"buildopts", Options(step, "buildopts").add("V=1", "the log must show each command").text()}});
}

void sanity_check(Step& step) {
    const ToolchainOptions& toolchain = step.toolchain().options;
    const std::string plain = toolchain.usempi ? "elpa" : "elpa_onenode";
    for (const std::string& name : toolchain.openmp ? Strings{plain, plain + "_openmp"} : Strings{plain}) {
        expect_files(step, join({"include/", name, "-", step.version(), "/"}, ""), "elpa/elpa.h modules/elpa.mod");
        expect_files(step, "lib/lib" + name, step.flag("with_shared") ? ".a .so" : ".a");
    }
    expect_directories(step, "bin lib/pkgconfig");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    Easyblock& elpa = plugin.easyblock("ELPA", "The eigensolver, with the host's kernels, without OpenMP and with it");
    for (const auto& row : kernels_by_feature) {
        const std::string feature = row.first;
        elpa.parameter("use_" + feature, "bool", {},
                       "Build the kernels for " + feature + "; by default the host decides");
    }
    elpa.versions(">=2020")
        .extends("ConfigureMake")
        .parameter("auto_detect_cpu_features", "bool", true, "Build the kernels that the host can run")
        .parameter("with_shared", "bool", true, "Build shared libraries too")
        .parameter("with_single", "bool", true, "Build the functions in single precision too")
        .parameter("with_generic_kernel", "bool", true, "Build the kernels that run on any processor")
        .step("amend", amend)
        .step("check", check)
        .step("configure", configure)
        .step("build", build)
        .step("sanitycheck", sanity_check);
}
