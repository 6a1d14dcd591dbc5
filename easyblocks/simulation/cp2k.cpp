#include <blocksmith/paths.hpp>
#include <blocksmith/scientific.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

std::string arch_name(Context& context) {
    return "Linux-x86-64-" + context.toolchain().name;
}

// popt is only another name for this, under which it starts one thread.
const std::string built_type = "psmp";

void check(Step& step) {
    step.parent();
    require_mpi(step);
    require_lapack(step);
    if (!contains(Strings{"popt", "psmp"}, step.text("type")))
        step.error("invalid-parameter", "type must be popt or psmp", "type");
    if (!compiler_is(step, "GCC") && !compiler_is(step, "Intel"))
        step.error("unknown-compiler", "CP2K can be built only with GCC or Intel's compilers", "toolchain");
    if (step.flag("plumed")) require_dependency(step, "PLUMED");
    if (step.flag("modinc")) require_dependency(step, "imkl");
}

/// What the libraries add to the arch file.
struct Needs {
    Strings definitions, headers, libraries;
};

/// "@" is its root.
struct Library {
    const char* software;
    const char* definitions;
    const char* headers;
    const char* libraries;
};

constexpr Library optional_libraries[] = {{"libxsmm", "-D__LIBXSMM", "", "-lxsmm -lxsmmf"},
                                          {"Libint", "-D__LIBINT", "-I@/include", "@/lib/libint2.a -lstdc++"},
                                          {"libxc", "-D__LIBXC", "", "-L@/lib -lxcf03 -lxc"},
                                          {"libvori", "-D__LIBVORI", "", "-lvori"},
                                          {"PLUMED", "-D__PLUMED2", "", "-lplumed"},
                                          {"CUDA", "-D__ACC -D__DBCSR_ACC", "", "-lcudart -lcublas -lcufft -lrt"}};

void add_dependencies(Step& step, Needs& needs) {
    for (const Library& row : optional_libraries) {
        const auto dependency = step.dependency(row.software);
        if (!dependency || (dependency->name == "PLUMED" && step.parameter("plumed") == false)) continue;
        step.record(row.definitions, {true, dependency->name + " is a dependency", ""});
        needs.definitions.emplace_back(row.definitions);
        needs.headers.push_back(replace_all(row.headers, "@", dependency->root));
        needs.libraries.push_back(replace_all(row.libraries, "@", dependency->root));
    }
    if (const auto elpa = step.dependency("ELPA")) {
        const std::string headers = "-I" + elpa->root + "/include/elpa-" + elpa->version;
        needs.definitions.push_back("-D__ELPA=" +
                                    replace_all(elpa->version.substr(0, elpa->version.rfind('.')), ".", ""));
        needs.headers.push_back(headers + "/modules " + headers + "/elpa");
        needs.libraries.emplace_back("-lelpa");
    }
}

void add_numerics(Step& step, Needs& needs) {
    const auto fftw = step.dependency("FFTW");
    if (!step.dependency("imkl")) {
        const std::string fft = toolchain_variable(step, "LIBFFT_MT");
        if (contains(fft, "fftw3")) {
            needs.definitions.emplace_back("-D__FFTW3");
            needs.libraries.push_back("-L" + toolchain_variable(step, "FFT_LIB_DIR") + " " + fft);
        }
        for (const char* name : {"LIBBLAS", "LIBLAPACK_MT"}) needs.libraries.push_back(toolchain_variable(step, name));
    } else if (fftw) {
        needs.definitions.emplace_back("-D__FFTW3");
        needs.headers.push_back("-I$(MKLROOT)/include -I" + fftw->root + "/include");
        needs.libraries.push_back("-L" + fftw->root + "/lib -lfftw3 -lfftw3_omp");
    } else {
        needs.definitions.emplace_back("-D__FFTW3 -D__MKL");
        needs.headers.emplace_back("-I$(MKLROOT)/include -I$(MKLROOT)/include/fftw");
        needs.libraries.push_back(toolchain_variable(step, "LIBFFT"));
    }
    needs.libraries.push_back(toolchain_variable(step, "LIBSCALAPACK"));
}

void compile_mkl_modules(Step& step, Needs& needs) {
    const std::string directory = join_path(step.build_dir(), "modinc");
    const Value chosen = step.parameter("modinc");
    step.make_directory(directory);
    for (const std::string& file : chosen.is_list() ? chosen.texts() : Strings{"*.f90"}) {
        const std::string path =
            join_path(step.text("modincprefix").empty() ? "." : step.text("modincprefix"), "include/");
        step.run(join({"$F77 -c \"$MKLROOT\"/", shell_quote(path), file}, "")).in(directory).because("modinc");
    }
    needs.headers.push_back("-I" + directory);
}

std::string arch_file(Step& step, const Needs& needs) {
    const auto value = [&](const char* name) { return step.variable(name).value; };
    const bool intel = compiler_is(step, "Intel");
    const std::string openmp = intel ? "-qopenmp" : "-fopenmp", fortran = join_words({value("MPIF90"), openmp});
    const std::string dialect = intel ? "-fpp -free -assume protect_parens -no-unroll-aggressive -heap-arrays 64"
                                      : "$(CFLAGS) -ffree-form -ffree-line-length-none -fmax-stack-var-size=32768";
    std::string libraries = join_words({value("LIBS"), join_words(needs.libraries)});
    for (const char* flag : {"-Wl,--start-group", "-Wl,--end-group"}) libraries = replace_all(libraries, flag, "");
    const VariableTable table{
        {"CC", join_words({value("MPICC"), openmp})},
        {"FC", fortran},
        {"LD", fortran},
        {"AR", "ar -r"},
        {"NVCC", step.dependency("CUDA") ? "nvcc" : ""},
        {"CPP", ""},
        {"CPPFLAGS", ""},
        {"DATA_DIR", join_path(step.install_dir(), "data")},
        {"DFLAGS", join_words({"-D__parallel -D__BLACS -D__SCALAPACK -D__FFTSG", intel ? "-D__INTEL" : "-D__GFORTRAN",
                               join_words(needs.definitions), step.text("extradflags")})},
        {"INCLUDES", join_words(needs.headers)},
        {"CFLAGS", join_words({value("CFLAGS"), value("CPPFLAGS"), value("LDFLAGS"), "$(DFLAGS) $(INCLUDES)",
                               step.text("extracflags")})},
        {"FCFLAGS", join_words({value("FFLAGS"), dialect, "$(DFLAGS) $(INCLUDES)", step.flag("typeopt") ? "" : "-O0"})},
        {"LDFLAGS", intel ? value("LDFLAGS") + " -static-intel -nofor-main" : "$(FCFLAGS)"},
        {"LIBS", "-Wl,--start-group " + libraries + " -Wl,--end-group"}};
    std::string text;
    for (const auto& [name, content] : table) {
        if (name != "NVCC" || !content.empty()) text += join({name, " = ", content, "\n"}, "");
    }
    if (!intel) return text;
    return text + "# Intel's compilers get these wrong when they optimise more.\n" +
           "mp2_optimize_ri_basis.o: FCFLAGS += -O0\ncp_fm_cholesky.o qs_vxc_atom.o: FCFLAGS += -O1\n";
}

void configure(Step& step) {
    Needs needs;
    add_dependencies(step, needs);
    add_numerics(step, needs);
    if (step.flag("modinc")) compile_mkl_modules(step, needs);
    step.write("arch/" + arch_name(step) + "." + built_type, arch_file(step, needs));
}

void build(Step& step) {
    for (const std::string target : {"all", "libcp2k"}) {
        if (target != "all" && !step.flag("library")) continue;
        step.run(join_words({step.text("prebuildopts"), "make -j", std::to_string(step.parallel()),
                             step.text("buildopts"), "ARCH=" + shell_quote(arch_name(step)),
                             "VERSION=" + step.text("type"), target}))
            .id(target == "all" ? "build" : "build library")
            .shares_jobs(step.parallel());
    }
}

// Its script succeeds whatever the results, and ends with their counts.
std::string judge_summary(Step& step) {
    const std::string verdict = step.flag("ignore_regtest_fails") ? "!all" : "!all || failed || wrong > all / 10";
    return "awk '{ line = tolower($0) } line ~ /number +of +failed +tests/ { failed = $NF } "
           "line ~ /number +of +wrong +tests/ { wrong = $NF } line ~ /number +of +tests/ { all = $NF } "
           "END { exit " +
           verdict + " }' regtest.log";
}

void test(Step& step) {
    if (!step.flag("runtest")) return;
    const std::string top = step.start_dir(), script = join_path(top, "tools/regtesting/do_regtest");
    const int ranks = std::min(step.parallel(), 4);
    const VariableTable table{{"FORT_C_NAME", step.variable("F90").value},
                              {"dir_base", parent_path(top)},
                              {"cp2k_dir", base_name(top)},
                              {"cp2k_version", step.text("type")},
                              {"dir_triplet", arch_name(step)},
                              {"export ARCH", arch_name(step)},
                              {"leakcheck", "YES"},
                              {"maxtasks", std::to_string(step.parameter("maxtasks").as_integer())},
                              {"cp2k_run_prefix", mpi_command(step, ranks, "")}};
    std::string settings;
    for (const auto& [name, value] : table) settings += join({name, "=", shell_quote(value), "\n"}, "");
    step.write(join_path(step.build_dir(), "cp2k_regtest.cfg"), settings);
    for (const std::string& reference : step.glob(step.build_dir(), "LAST-*").value_or({}))
        step.edit(script, R"((?m)^(dir_last\s*=\$\{dir_base\})/.*)", "\\1/" + base_name(reference)).may_fail();
    const std::string run = join_words(
        {step.text("pretestopts"), shell_quote(script), "-nobuild -config cp2k_regtest.cfg", step.text("testopts")});
    Action& suite =
        step.test(step.name(), "plain", "set -o pipefail; " + run + " | tee regtest.log && " + judge_summary(step));
    suite.id("test").in(step.build_dir()).env("CP2K_DATA_DIR", join_path(top, "data"));
    if (const Value threads = step.parameter("omp_num_threads"); threads.truthy())
        suite.env("OMP_NUM_THREADS", threads.is_text() ? threads.as_text() : std::to_string(threads.as_integer()));
    with_mpi_ranks(step, suite, ranks);
}

void install(Step& step) {
    const std::string prefix = step.install_dir(), variant = arch_name(step) + "/" + built_type;
    step.copy("exe/" + arch_name(step), prefix + "/bin");
    for (const char* directory : {"data", "tests"}) step.copy(directory, join_path(prefix, directory));
    if (step.flag("library")) {
        step.copy("lib/" + variant, prefix + "/lib");
        step.copy("src/start/libcp2k.h", prefix + "/include/libcp2k.h");
        step.copy_matches("obj/" + variant, "*.mod", prefix + "/include");
    }
    const Strings results = step.glob(parent_path(step.start_dir()), "TEST-" + arch_name(step) + "-*").value_or({});
    if (!results.empty()) step.copy(results.back(), join_path(prefix, base_name(results.back())));
}

void write_module(Step& step) {
    step.parent();
    step.module_variable("CP2K_DATA_DIR", join_path(step.install_dir(), "data"));
}

void sanity_check(Step& step) {
    expect_files(step, "bin/", "cp2k." + step.text("type") + " cp2k_shell." + built_type);
    step.expect_directory({"tests"});
    if (step.flag("library")) expect_files(step, "", "lib/libcp2k.a include/libcp2k.h include/libcp2k.mod");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("CP2K", "Quantum chemistry and solid state physics, from an arch file for the toolchain")
        .versions(">=8,<2023.2")
        .parameter("type", "text", "popt", "The program to test: popt with one thread a rank, or psmp with several")
        .parameter("typeopt", "bool", true, "Optimise")
        .parameter("extracflags", "text", "", "More flags for the compilers")
        .parameter("extradflags", "text", "", "More definitions for the preprocessor")
        .parameter("library", "bool", false, "Install libcp2k too")
        .parameter("plumed", "bool", {}, "Use PLUMED; by default if it is a dependency")
        .parameter("modinc", "bool|texts", false, "MKL's Fortran interfaces to compile, or true for all")
        .parameter("modincprefix", "text", "", "The directory under $MKLROOT whose include has them")
        .parameter("runtest", "bool", true, "Run the regression tests")
        .parameter("ignore_regtest_fails", "bool", false, "Install although regression tests fail")
        .parameter("maxtasks", "integer", 4, "The processes that the regression tests may have at once")
        .parameter("omp_num_threads", "integer|text", {}, "The threads of each of them")
        .step("check", check)
        .step("configure", configure)
        .step("build", build)
        .step("test", test)
        .step("install", install)
        .step("module", write_module)
        .step("sanitycheck", sanity_check);
}
