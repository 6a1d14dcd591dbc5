#include <blocksmith/scientific.hpp>
#include <blocksmith/toolchain.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

/// Each is an iteration.
struct Variant {
    bool is_double = false;
    bool is_mpi = false;

    std::string suffix() const { return std::string(is_mpi ? "_mpi" : "") + (is_double ? "_d" : ""); }
    std::string name() const {
        return std::string(is_double ? "double" : "single") + (is_mpi ? " precision, MPI" : " precision, thread-MPI");
    }
};

std::vector<Variant> variants(Context& context) {
    const Value asked = context.parameter("double_precision");
    const bool wants_double = asked.is_none() ? !context.dependency("CUDA") : asked.truthy();
    std::vector<Variant> all;
    for (const bool is_double : {false, true}) {
        if (is_double ? !wants_double : !context.flag("single_precision")) continue;
        if (!context.flag("mpi_only")) all.push_back({is_double, false});
        if (context.toolchain().options.usempi) all.push_back({is_double, true});
    }
    return all;
}

Variant current_variant(Context& context) {
    const std::vector<Variant> all = variants(context);
    const auto index = static_cast<std::size_t>(context.iteration());
    return index < all.size() ? all[index] : Variant{};
}

bool is_shared(Context& context) {
    return version_in(context.version(), ">=2019") || context.flag("build_shared_libs");
}

/// Whether the parameter, which follows the dependency by default, is on.
bool uses(Context& context, const char* parameter, const char* software) {
    return context.parameter(parameter) != false && context.dependency(software);
}

void amend(Step& step) {
    step.parent();
    const std::vector<Variant> all = variants(step);
    if (all.size() < 2) return;
    Strings skipped = step.texts("skipsteps");
    skipped.emplace_back("extensions");  // gmxapi is built once, on the variant of its choice
    for (const Variant& variant : all) {
        step.add_iteration(&variant == &all.back() ? Dict{} : Dict{{"skipsteps", skipped}})
            .because("for " + variant.name());
    }
}

void check(Step& step) {
    step.parent();
    require_lapack(step);
    if (step.flag("mpi_only") && !step.toolchain().options.usempi) {
        step.error("conflicting-parameters", "mpi_only needs the toolchain option usempi", "mpi_only");
    } else if (variants(step).empty()) {
        step.error("invalid-parameter", "every precision is turned off", "single_precision");
    }
    if (step.flag("double_precision") && step.dependency("CUDA"))
        step.error("conflicting-parameters", "GROMACS has no double precision on GPUs", "double_precision");
    if (step.flag("plumed")) require_dependency(step, "PLUMED");
    if (step.flag("python_pkg")) require_dependency(step, "Python");
}

/// A part of --optarch, and the widest kernels that run on such a processor. The first that matches counts.
constexpr std::pair<const char*, const char*> kernels_by_flag[] = {{"MIC-AVX512", "AVX_512_KNL"},
                                                                   {"AVX512", "AVX_512"},
                                                                   {"X86-64-V4", "AVX_512"},
                                                                   {"CASCADELAKE", "AVX_512"},
                                                                   {"ICELAKE", "AVX_512"},
                                                                   {"RAPIDS", "AVX_512"},
                                                                   {"ZNVER4", "AVX_512"},
                                                                   {"ZNVER5", "AVX_512"},
                                                                   {"AVX2", "AVX2_256"},
                                                                   {"X86-64-V3", "AVX2_256"},
                                                                   {"HASWELL", "AVX2_256"},
                                                                   {"BROADWELL", "AVX2_256"},
                                                                   {"ZNVER2", "AVX2_256"},
                                                                   {"ZNVER3", "AVX2_256"},
                                                                   {"ZNVER1", "AVX2_128"},
                                                                   {"AVX", "AVX_256"},
                                                                   {"SANDYBRIDGE", "AVX_256"},
                                                                   {"IVYBRIDGE", "AVX_256"},
                                                                   {"X86-64-V2", "SSE4.1"},
                                                                   {"SSE4", "SSE4.1"},
                                                                   {"SSE3", "SSE2"},
                                                                   {"SSE2", "SSE2"},
                                                                   {"NOCONA", "SSE2"}};

Decision simd(Context& context) {
    if (is_generic_build(context))
        return {context.host().cpu.arch == "x86_64" ? "SSE2" : "None", "--optarch=GENERIC", ""};
    const Toolchain& toolchain = context.toolchain();
    const std::string optarch = optarch_for(context, {toolchain.name, toolchain.families.compiler});
    std::string flags;
    for (const std::string& word : split_words(to_upper(optarch))) {
        if (!contains(word, "MNO-") && !contains(word, "MTUNE=")) flags += word + " ";
    }
    for (const auto& [part, kernels] : kernels_by_flag) {
        if (contains(flags, part)) return {kernels, "--optarch is " + optarch, ""};
    }
    if (!flags.empty() && !contains(flags, "NATIVE") && !contains(flags, "XHOST")) {
        context.warning("unused-optarch", "GROMACS chooses its kernels for the build node, and not for --optarch=" +
                                              optarch + "; give -DGMX_SIMD in configopts");
    }
    return {"", "GROMACS detects the processor of the build node", ""};
}

void add_gpus(Step& step, Options& options) {
    const auto cuda = step.dependency("CUDA");
    const char* kind = version_in(step.version(), ">=2021") ? "CUDA" : "ON";
    options.set("-DGMX_GPU", cuda ? kind : "OFF", whether_dependency(step, "CUDA"));
    if (!cuda) return;
    options.set("-DCUDA_TOOLKIT_ROOT_DIR", cuda->root, "CUDA is a dependency");
    const std::string capabilities = join(step.unit().cuda_compute_capabilities, ";");
    options.set("-DGMX_CUDA_TARGET_SM", replace_all(capabilities, ".", ""), "the GPU generations to build for");
}

void add_launcher(Step& step, Options& options) {
    const std::string launcher = step.text("mpiexec");
    const Answer<std::string> path = step.which(launcher);
    if (path.value.empty()) {
        if (step.flag("runtest")) step.error("missing-mpi", "'" + launcher + "' is not on PATH", "mpiexec");
        return;
    }
    const char* why = "its tests start MPI programs so";
    options.set("-DMPIEXEC_EXECUTABLE", path.value, why);
    options.set("-DMPIEXEC_NUMPROC_FLAG", step.text("mpiexec_numproc_flag"), why);
    if (const std::int64_t ranks = step.parameter("mpi_numprocs").integer_or(0); ranks > 0)
        options.set("-DGMX_TEST_NUMBER_PROCS", std::to_string(ranks), "mpi_numprocs");
}

void add_numerics(Step& step, Options& options) {
    for (const char* option : {"-DGMX_EXTERNAL_BLAS=ON", "-DGMX_EXTERNAL_LAPACK=ON"})
        options.add(option, "the toolchain's is faster than its own");
    if (step.dependency("imkl") && !step.dependency("FlexiBLAS")) {
        const std::string files = join(library_files(step, "LAPACK"), ";");
        options.add("-DGMX_FFT_LIBRARY=mkl", "the toolchain has MKL");
        options.add(R"(-DMKL_INCLUDE_DIR="$MKLROOT/include")", "the toolchain has MKL");
        options.set("-DMKL_LIBRARIES", "-Wl,--start-group;" + files + ";-Wl,--end-group -lpthread -lm -ldl",
                    "the toolchain has MKL");
        return;
    }
    for (const std::string role : {"BLAS", "LAPACK"}) {
        // Cray's compilers link theirs unasked.
        const Strings files = library_files(step, role);
        if (!files.empty()) options.set("-DGMX_" + role + "_USER", join(files, ";"), "the toolchain's " + role);
    }
    if (step.toolchain().families.blas != "FlexiBLAS" && compiler_is(step, "GCC")) {
        step.set_variable("LDFLAGS", join_words({step.variable("LDFLAGS").value, "-lgfortran -lm"}))
            .because("a static LAPACK needs Fortran's library");
    }
}

void add_interfaces(Step& step, Options& options) {
    const std::string version = step.version();
    if (version_in(version, ">=2019")) options.add("-DGMXAPI=ON", "gmxapi builds on it");
    if (version_in(version, "<2023")) options.add("-DGMX_X11=OFF", "the viewer would link the system's X11");
    if (version_in(version, "<2020")) return;
    const auto plumed = uses(step, "plumed", "PLUMED") ? step.dependency("PLUMED") : std::nullopt;
    options.set("-DGMX_VERSION_STRING_OF_FORK", plumed ? "Blocksmith-PLUMED-" + plumed->version : "Blocksmith",
                "its authors ask that a patched GROMACS says so");
    if (!step.dependency("Python")) return;
    const bool has_package = uses(step, "python_pkg", "Python");
    options.set("-DGMX_PYTHON_PACKAGE", on_off(has_package), has_package ? "Python is a dependency" : "python_pkg");
    if (has_package && version_in(version, ">=2021"))
        options.add("-DPython3_FIND_VIRTUALENV=STANDARD", "it would look only for a virtual environment");
}

void apply_plumed(Step& step) {
    const std::string engine = shell_quote("gromacs-" + step.version());
    if (!step.flag("ignore_plumed_version_check")) {
        step.run("plumed-patch -l | grep -F " + engine)
            .because("PLUMED must know this version, unless ignore_plumed_version_check is set");
    }
    step.run("plumed-patch -p -e " + engine + (is_shared(step) ? " -m shared" : " -m static"))
        .because("PLUMED is a dependency");
}

// CMake only warns of these, and the result is a GROMACS that is many times slower.
void check_configuration(Step& step) {
    const Answer<CommandResult> result = step.result("configure");
    if (!result.known) return;
    const std::string& output = result.value.output;
    if (contains(output, "detection program did not compile"))
        step.error("unknown-processor", "GROMACS could not compile its program that detects the processor");
    for (const std::string found :
         {"Using external FFT library", "Looking for dgemm_ - found", "Looking for cheev_ - found"}) {
        if (!contains(output, found))
            step.error("slow-linear-algebra", "GROMACS would use a slow library: CMake did not print '" + found + "'");
    }
}

void configure(Step& step) {
    if (step.round() > 0) return check_configuration(step);
    const Variant variant = current_variant(step);
    const bool openmp = step.toolchain().options.openmp;
    Options options(step, "configopts");
    options.set("-DGMX_DOUBLE", on_off(variant.is_double), variant.name());
    options.set("-DGMX_MPI", on_off(variant.is_mpi), variant.name());
    options.set("-DGMX_THREAD_MPI", on_off(!variant.is_mpi), variant.name());
    options.set("-DGMX_OPENMP", on_off(openmp), whether_option("openmp", openmp));
    options.set("-DGMX_PREFER_STATIC_LIBS", on_off(!is_shared(step)), "it follows GROMACS's own library");
    if (!options.recipe_has("-DGMX_SIMD")) {
        const std::string kernels = step.decide("simd").as_text();
        if (!kernels.empty()) options.set("-DGMX_SIMD", kernels, "the decision simd");
    }
    add_gpus(step, options);
    if (variant.is_mpi) add_launcher(step, options);
    add_numerics(step, options);
    add_interfaces(step, options);
    for (const SourceFile& source : step.sources()) {
        if (!starts_with(source.name, "regressiontests")) continue;
        options.set("-DREGRESSIONTEST_PATH", join_path(step.build_dir(), "regressiontests-" + step.version()),
                    "they are among the sources");
    }
    if (uses(step, "plumed", "PLUMED")) apply_plumed(step);
    step.parent({{"configopts", options.text()}, {"build_shared_libs", is_shared(step) ? Value(true) : Value()}});
    step.again();
}

// What its target `check` does, but in parts, so that the tests have names.
void add_suites(Step& step, const Variant& variant) {
    const std::string before = step.text("pretestopts"), suite = step.name() + " (" + variant.name() + ")";
    step.run(join_words({before, "make tests -j", std::to_string(step.parallel()), step.text("testopts")}))
        .id("build tests")
        .shares_jobs(step.parallel());
    step.test(suite, "ctest", join_words({before, "ctest --output-on-failure -E physicalvalidationtests"})).id("test");
    const Answer<std::string> targets = step.read_file("CMakeFiles/TargetDirectories.txt");
    for (const std::string target : {"gmxapi_pytest", "gmxapi_pytest_mpi"}) {
        if (targets.known && contains(targets.value, "/" + target + ".dir"))
            step.test(join_words({suite, target}), "plain", join_words({before, "make", target}));
    }
}

/// Where the earlier variants have put their libraries.
std::string library_directory(Step& step) {
    if (step.flag("install_libdir")) return join_path(step.install_dir(), step.text("install_libdir"));
    const std::string lib = join_path(step.install_dir(), "lib");
    return step.is_directory(lib).value_or(true) ? lib : lib + "64";
}

void test(Step& step) {
    constexpr int ranks_of_unit_tests = 4;
    const Value target = step.parameter("runtest");
    if (!target.is_none() && !target.truthy()) return;
    const Variant variant = current_variant(step);
    const std::string libraries = library_directory(step), aside = libraries + ".earlier";
    const bool hides_libraries = step.iteration() > 0;
    if (hides_libraries)
        step.move(libraries, aside).because("the tests' RPATH would find an earlier variant's libraries there");
    if (step.flag("test_cmd") || (target.is_text() && target != "check")) {
        step.parent();
    } else {
        add_suites(step, variant);
    }
    for (Action& action : step.actions()) {
        if (action.is(ActionKind::test)) action.env("OMP_NUM_THREADS", "1");
    }
    if (variant.is_mpi) tests_use_ranks(step, ranks_of_unit_tests);
    if (hides_libraries) step.move(aside, libraries);
}

void sanity_check(Step& step) {
    for (const Variant& variant : variants(step)) {
        const std::string program = "gmx" + variant.suffix();
        step.expect_file({"bin/" + program});
        step.expect_file({"lib/libgromacs" + variant.suffix() + (is_shared(step) ? ".so" : ".a")});
        if (!variant.is_mpi) step.run(program + " --version");
    }
    expect_directories(step, "include/gromacs lib/pkgconfig");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("GROMACS", "Molecular dynamics, in each precision, with thread-MPI and with MPI")
        .versions(">=2016")
        .extends("CMakeMake")
        .parameter("single_precision", "bool", true, "Build in single precision")
        .parameter("double_precision", "bool", {}, "Build in double precision; by default unless CUDA is a dependency")
        .parameter("mpi_only", "bool", false, "Leave out the variants with thread-MPI")
        .parameter("mpiexec", "text", "mpirun", "The program that starts the MPI tests")
        .parameter("mpiexec_numproc_flag", "text", "-np", "Its option for the number of ranks")
        .parameter("mpi_numprocs", "integer", 0, "The ranks of the regression tests; 0 leaves it to GROMACS")
        .parameter("python_pkg", "bool", {}, "Build gmxapi's Python package; by default if Python is a dependency")
        .parameter("plumed", "bool|text", {}, "Apply PLUMED's patches; by default if it is a dependency")
        .parameter("ignore_plumed_version_check", "bool", false,
                   "Apply them although PLUMED does not list this version")
        .decision("simd", simd)
        .step("amend", amend)
        .step("check", check)
        .step("configure", configure)
        .step("test", test)
        .step("sanitycheck", sanity_check);
}
