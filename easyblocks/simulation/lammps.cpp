#include "python_files.hpp"

#include <blocksmith/python.hpp>
#include <blocksmith/scientific.hpp>
#include <blocksmith/toolchain.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

/// "2024.8.29.2" for "29Aug2024_update2" or "29 Aug 2024". Empty for other text.
std::string as_numbers(std::string_view release) {
    const std::string text = replace_all(replace_all(to_lower(release), " ", ""), "_update", ".");
    const std::size_t letters = text.find_first_not_of("0123456789");
    if (letters == 0 || letters > 2 || text.size() < letters + 7) return "";
    const Strings months = split_words("jan feb mar apr may jun jul aug sep oct nov dec");
    const auto month = std::find(months.begin(), months.end(), text.substr(letters, 3));
    const std::string year = text.substr(letters + 3, 4);
    if (month == months.end() || !parse_integer(year)) return "";
    return join({year, std::to_string(month - months.begin() + 1), text.substr(0, letters)}, ".") +
           text.substr(letters + 7);
}

/// Whether its date is in the range. A version that is no date, such as a commit, has it in version.h.
bool released(Context& context, const char* range) {
    std::string date = as_numbers(context.version());
    for (const std::string& directory : {context.start_dir(), context.install_dir()}) {
        if (!date.empty()) break;
        const Strings quoted = split(context.read_file(join_path(directory, "src/version.h")).value_or(""), '"');
        if (quoted.size() > 1) date = as_numbers(quoted[1]);
    }
    return version_in(date.empty() ? "9999" : date, range);
}

/// Kokkos's name for a microarchitecture, and the releases that know it. The first that fits counts.
struct Processor {
    const char* microarchitecture;
    const char* kokkos;
    const char* releases = "";
};

constexpr Processor processors[] = {{"sandybridge", "SNB"},    {"haswell", "HSW"},
                                    {"broadwell", "BDW"},      {"skylake", "SKL", ">=2023.8.2"},
                                    {"skylake_avx512", "SKX"}, {"icelake", "ICX", ">=2023.8.2"},
                                    {"icelake", "SKX"},        {"sapphirerapids", "SPR", ">=2023.8.2"},
                                    {"mic_knl", "KNL"},        {"zen", "ZEN"},
                                    {"zen2", "ZEN2"},          {"zen3", "ZEN3"},
                                    {"power9le", "POWER9"},    {"a64fx", "A64FX"},
                                    {"cortex_a72", "ARMV81"},  {"neoverse_n1", "ARMV81"}};

/// The generation of a compute capability's first digits.
constexpr std::pair<const char*, const char*> gpu_generations[] = {
    {"KEPLER", "30 32 35 37"}, {"MAXWELL", "50 52 53"}, {"PASCAL", "60 61"}, {"VOLTA", "70 72"},      {"TURING", "75"},
    {"AMPERE", "80 86"},       {"ADA", "89"},           {"HOPPER", "90"},    {"BLACKWELL", "100 120"}};

std::string processor_of_host(Context& context) {
    Strings lineage = context.host().cpu.ancestors;
    lineage.insert(lineage.begin(), context.host().cpu.microarchitecture);
    for (const std::string& name : lineage) {
        for (const Processor& row : processors) {
            if (name == row.microarchitecture && released(context, row.releases)) return row.kokkos;
        }
    }
    return "";
}

Decision kokkos_arch(Context& context) {
    if (context.flag("kokkos_arch")) return {context.text("kokkos_arch"), "the recipe's kokkos_arch", ""};
    if (is_generic_build(context))
        return {context.host().cpu.arch == "aarch64" ? "ARMV80" : "", "--optarch=GENERIC", ""};
    if (released(context, ">=2023.8.2")) return {"NATIVE", "Kokkos detects the processor of the build node", ""};
    const std::string name = processor_of_host(context), found = context.host().cpu.microarchitecture;
    if (name.empty() && context.flag("kokkos"))
        context.error("unknown-processor", "this Kokkos does not know the processor '" + found + "'; set kokkos_arch");
    return {name, "the nearest to " + found + " that this Kokkos knows", ""};
}

/// LAMMPS is built for one generation of GPUs: the newest of those that are asked for.
Strings newest_gpus_first(Context& context) {
    Strings all = cuda_architectures(context);
    std::sort(all.begin(), all.end(),
              [](const auto& left, const auto& right) { return compare_versions(left, right) > 0; });
    return all;
}

std::string kokkos_gpu(Context& context) {
    const Strings wanted = newest_gpus_first(context);
    for (const std::string& architecture : wanted) {
        for (const auto& [generation, architectures] : gpu_generations) {
            if (contains(split_words(architectures), architecture)) return generation + architecture;
        }
    }
    if (!wanted.empty()) context.error("invalid-parameter", "Kokkos knows none of the compute capabilities");
    return "";
}

bool has_cuda(Context& context) {
    return is_listed_in(context, "dependencies", "CUDA") || is_listed_in(context, "builddependencies", "CUDA") ||
           !context.toolchain().families.cuda.empty();
}

Decision runs_tests(Context& context) {
    if (context.parameter("runtest") == false) return {false, "runtest is off", ""};
    if (released(context, "<2024.8.29.2")) return {false, "the tests of releases before 29Aug2024_update2 fail", ""};
    if (released(context, "<2025.7.22") && context.flag("kokkos") && has_cuda(context))
        return {false, "with Kokkos on GPUs, the tests of releases before 22Jul2025 fail", ""};
    return {true, "runtest is not off", ""};
}

void check(Step& step) {
    step.parent();
    require_dependency(step, "Python");
    if (step.decide("runs_tests").truthy()) require_dependency(step, "PyYAML");
}

void add_packages(Step& step, Options& options) {
    for (const char* parameter : {"general_packages", "user_packages"}) {
        for (const std::string& name : step.texts(parameter)) {
            const char* needed = name == "VTK" ? "VTK" : name == "SCAFACOS" ? "ScaFaCoS" : nullptr;
            if (needed && !step.dependency(needed)) {
                step.record("-DPKG_" + name, {"off", whether_dependency(step, needed), ""});
            } else {
                options.set("-DPKG_" + name, "on", parameter);
            }
        }
    }
    const auto add_once = [&](const char* name, const std::string& why) {
        if (options.value(name).empty()) options.set(name, "on", why);
    };
    add_once("-DPKG_OPT", "its faster pair styles run on any processor");
    if (step.toolchain().options.usempi) options.add("-DBUILD_MPI=yes", whether_option("usempi", true));
    if (step.toolchain().options.openmp) {
        options.add("-DBUILD_OMP=yes", whether_option("openmp", true));
        add_once("-DPKG_OPENMP", whether_option("openmp", true));
    }
    const std::string arch = step.decide("kokkos_arch").as_text();
    const Strings of_intel = split_words("WSM SNB HSW BDW SKL SKX ICL ICX SPR KNC KNL");
    if (contains(of_intel, arch == "NATIVE" ? processor_of_host(step) : arch) &&
        (compiler_is(step, "GCC") || compiler_is(step, "Intel")))
        add_once("-DPKG_INTEL", "the processor is Intel's");
}

std::string fft_library(Context& context) {
    return context.dependency("imkl") ? "MKL" : context.dependency("FFTW") ? "FFTW3" : "";
}

void add_libraries(Step& step, Options& options) {
    for (const auto& [software, name] :
         {std::pair{"gzip", "-DWITH_GZIP"}, {"libpng", "-DWITH_PNG"}, {"libjpeg-turbo", "-DWITH_JPEG"}})
        options.set(name, step.dependency(software) ? "yes" : "no", whether_dependency(step, software));
    if (step.dependency("MDI")) options.add("-DDOWNLOAD_MDI_DEFAULT=OFF", "MDI is a dependency");
    options.add("-DDOWNLOAD_EIGEN3=no", "a build downloads nothing");
    if (const auto eigen = step.dependency("Eigen")) {
        options.set("-DEIGEN3_INCLUDE_DIR", eigen->root + "/include/Eigen", "Eigen is a dependency");
        options.set("-DEigen3_DIR", eigen->root + "/share/eigen3/cmake", "Eigen is a dependency");
    }
    if (const std::string fft = fft_library(step); !fft.empty()) {
        options.set("-DFFT", fft, "the toolchain's FFT");
        options.add("-DFFT_PACK=array", "the packing that suits most processors");
    }
    simulation::add_python_files(step, options);
}

void add_kokkos(Step& step, Options& options) {
    const bool cuda = has_cuda(step);
    options.add("-DPKG_KOKKOS=on", "kokkos").add("-DKokkos_ENABLE_SERIAL=yes", "kokkos");
    if (step.toolchain().options.openmp) options.add("-DKokkos_ENABLE_OPENMP=yes", whether_option("openmp", true));
    if (const std::string arch = step.decide("kokkos_arch").as_text(); !arch.empty())
        options.set("-DKokkos_ARCH_" + arch, "yes", "the decision kokkos_arch");
    if (cuda) {
        options.add("-DKokkos_ENABLE_CUDA=yes", "CUDA is a dependency");
        options.set("-DKokkos_ARCH_" + kokkos_gpu(step), "yes", "it is built only for the newest generation of GPUs");
        step.unset_variable("LIBS").because("Kokkos's wrapper of nvcc would take it for a list of its own");
    }
    const std::string fft = cuda ? "CUFFT" : fft_library(step);
    if (released(step, ">=2024.8.29") && !fft.empty()) options.set("-DFFT_KOKKOS", fft, "its own FFT is slow");
}

void configure(Step& step) {
    Options options(step, "configopts");
    options.add("-DBUILD_TOOLS=on", "users expect them").add("-DBUILD_DOC=off", "that would download Sphinx");
    add_packages(step, options);
    add_libraries(step, options);
    if (step.flag("kokkos")) {
        add_kokkos(step, options);
    } else if (has_cuda(step)) {
        options.add("-DPKG_GPU=on", "CUDA is a dependency, and kokkos is off").add("-DGPU_API=cuda", "CUDA");
        if (const Strings gpus = newest_gpus_first(step); !gpus.empty())
            options.set("-DGPU_ARCH", "sm_" + gpus.front(), "the newest generation of GPUs");
    }
    if (step.decide("runs_tests").truthy()) options.add("-DENABLE_TESTING=on", "the decision runs_tests");
    if (step.parameter("build_shared_libs").is_none())
        options.add("-DBUILD_SHARED_LIBS=ON", "Python loads the library");
    step.set_variable("XDG_CACHE_HOME", join_path(step.unit().work_dir, "cache"))
        .because("pip would fill the user's cache");
    step.parent({{"configopts", options.text()}});
}

void test(Step& step) {
    constexpr int ranks_of_mpi_tests = 4;
    if (!step.decide("runs_tests").truthy()) return;
    const std::string reliable =
        "ctest --no-tests=error -LE unstable -E 'TestMliapPyUnified|AtomicPairStyle:meam_spline|KSpaceStyle:scafacos'";
    step.parent({{"runtest", true}, {"test_cmd", step.flag("test_cmd") ? step.text("test_cmd") : reliable}});
    if (step.toolchain().options.usempi) tests_use_ranks(step, ranks_of_mpi_tests);
}

std::string site_packages(Context& context) {
    const auto python = context.dependency("Python");
    return site_packages_of(python ? python->version : "3");
}

void install(Step& step) {
    step.parent();
    const std::string source = step.start_dir(), objects = step.working_dir();
    for (const char* name : {"src/version.h", "LICENSE", "examples", "potentials"})
        step.copy(join_path(source, name), join_path(step.install_dir(), name))
            .keep_symlinks(name == std::string("examples"));
    if (released(step, "<2023.8.2")) return;  // until then, its makefile installs the package
    const std::string target = join_path(step.install_dir(), site_packages(step));
    isolate_python(step);
    step.make_directory(target);
    // Upstream's easyconfigs patch the option -i in.
    step.run(
            join_words({"python", shell_quote(source + "/python/install.py"), "-p",
                        shell_quote(source + "/python/lammps"), "-l", shell_quote(objects + "/liblammps.so"), "-v",
                        shell_quote(source + "/src/version.h"), "-w", shell_quote(objects), "-i", shell_quote(target)}))
        .id("install Python package");
}

/// The command that runs an example through the Python package, with these arguments of lmp.
std::string example(Step& step, const std::string& name, std::string_view arguments, int ranks) {
    const std::string file = join({step.install_dir(), "/examples/", name, "/in.", name}, "");
    // Before that, a rank that leaves without finalize() fails the others.
    const std::string code = "import sys; from lammps import lammps; l = lammps(cmdargs=sys.argv[2:]); " +
                             std::string("l.file(sys.argv[1])") +
                             (released(step, "<2025.7.22") ? "; l.finalize()" : "");
    const std::string command = join_words({"python -c", shell_quote(code), shell_quote(file), std::string(arguments)});
    return step.toolchain().options.usempi ? mpi_command(step, ranks, command) : command;
}

int ranks_of_examples(Step& step) {
    return step.toolchain().options.usempi ? std::min(step.parallel(), 4) : 1;
}

void sanity_check(Step& step) {
    expect_files(step, "", "bin/lmp include/lammps/library.h lib/liblammps.so");
    step.expect_directory({site_packages(step)});
    const int ranks = ranks_of_examples(step);
    const auto run = [&](const std::string& name, const char* arguments, const std::string& condition = "") {
        with_mpi_ranks(step, step.run(condition + example(step, name, arguments, ranks)), ranks);
    };
    for (const std::string& name : step.texts("sanity_check_test_inputs")) run(name, "");
    run("msst", "-sf opt");
    if (step.toolchain().options.openmp) run("msst", "-sf omp -pk omp 2");
    if (step.flag("kokkos") && !has_cuda(step)) run("msst", "-sf kk -k on");
    if (released(step, ">=2024.8.29")) {
        run("msst", "-sf intel",
            R"(python -c 'from lammps import lammps; exit("INTEL" in lammps().installed_packages)' || )");
    }
}

void probes(Step& step) {
    step.parent();
    if (!has_cuda(step)) return;
    const int ranks = ranks_of_examples(step);
    const char* arguments = step.flag("kokkos") ? "-sf kk -k on g 1" : "-sf gpu -pk gpu 1";
    Action& probe =
        with_mpi_ranks(step, step.probe("an example on a GPU", example(step, "msst", arguments, ranks)), ranks);
    if (step.unit().gpus.empty()) probe.not_run("this node has no GPU");
}

void declare(Plugin& plugin, const char* versions) {
    plugin.easyblock("LAMMPS", "Molecular dynamics, with its packages, Kokkos and its Python package")
        .versions(versions)
        .extends("CMakeMake")
        .required_parameter("general_packages", "texts", "Its packages to build, without PKG_")
        .parameter("user_packages", "texts", {}, "More of them")
        .parameter("kokkos", "bool", true, "Build the package KOKKOS; without it, CUDA goes to the package GPU")
        .parameter("kokkos_arch", "text", {}, "Kokkos's name of the processor; by default the host's")
        .parameter("sanity_check_test_inputs", "texts",
                   split_words("atm balance colloid crack dipole friction hugoniostat indent melt min msst nemd "
                               "obstacle pour voronoi"),
                   "The examples that the sanity check runs")
        .parameter("srcdir", "text", "cmake", "The directory with the top CMakeLists.txt")
        .decision("kokkos_arch", kokkos_arch)
        .decision("runs_tests", runs_tests)
        .step("check", check)
        .step("configure", configure)
        .step("test", test)
        .step("install", install)
        .step("sanitycheck", sanity_check)
        .step("probes", probes);
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    declare(plugin, ">=29Sep2021");
    declare(plugin, "<2000");  // no date, but a branch or a commit
}
