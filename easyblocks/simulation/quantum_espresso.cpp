#include <blocksmith/paths.hpp>
#include <blocksmith/scientific.hpp>
#include <blocksmith/shell.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

/// Some of what a target builds, without ".x". `groups` are other targets that build it too.
struct Programs {
    const char* target;
    const char* groups;
    const char* names;
    const char* only_with_cmake;
};

constexpr Programs programs[] = {
    {"pw", "all pwall", "ev kpoints pw pwi2xsf", "cell2ibrav ibrav2cell scan_ibrav"},
    {"cp", "all", "cp wfdd", "cppp manycp"},
    {"neb", "all pwall", "neb path_interpolation", ""},
    {"ph", "all pwall", "dynmat fqha lambda matdyn ph phcg q2qstar q2r",
     "alpha2f dvscf_q2r epa fd fd_ef fd_ifc postahc"},
    {"pp", "all pwall",
     "average bands dos epsilon initial_state plan_avg plotband plotproj plotrho pmw pp projwfc pw2gw pw2wannier90 "
     "sumpdos wannier_ham wannier_plot",
     "dos_sp ef fermi_int_0 fermi_int_1 fermi_proj fermi_velocity fs molecularpdos open_grid pawplot ppacf pprism "
     "pw2bgw pw2critic pw2gt wfck2r"},
    {"pwcond", "all pwall", "pwcond", ""},
    {"ld1", "all", "ld1", ""},
    {"tddfpt", "all", "turbo_lanczos turbo_spectrum", "turbo_davidson turbo_eels turbo_magnon"},
    {"upf", "all", "upfconv virtual_v2", ""},
    {"gwl", "gww", "gww gww_fit head pw4gww",
     "abcoeff_to_eps bse_main graph memory_pw4gww simple simple_bse simple_ip"},
    {"xspectra", "", "xspectra", "molecularnexafs spectra_correction"},
    {"epw", "", "", "epw"},
    {"hp", "", "", "hp"}};

constexpr const char* programs_of_d3q = "d3_asr3 d3_lw d3_q2r d3_qq2rr d3_r2q d3_recenter d3_sparse d3_sqom d3_tk d3q";

bool has_any(const Strings& targets, std::string_view wanted) {
    const Strings names = split_words(wanted);
    return std::find_first_of(targets.begin(), targets.end(), names.begin(), names.end()) != targets.end();
}

void expect_programs(Step& step, const Strings& targets, bool with_cmake) {
    const bool builds_all = with_cmake && (targets.empty() || contains(targets, "all_currents"));
    for (const Programs& row : programs) {
        if (!builds_all && !has_any(targets, join_words({row.target, row.groups}))) continue;
        expect_files(step, "bin/", join_words({row.names, with_cmake ? row.only_with_cmake : ""}), ".x");
    }
}

void allow_failures(Step& step, Action& suite, std::int64_t count) {
    std::vector<ExcludedTest> excluded;
    for (const std::string& part : step.texts("test_suite_allow_failures"))
        excluded.push_back({"*" + part + "*", "test_suite_allow_failures"});
    suite.id("test").exclusions(excluded).allow_failures(count);
}

void check_common(Step& step) {
    step.parent();
    require_lapack(step);
}

// With CMake

constexpr const char* submodules = "d3q devxlib fox lapack mbd pw2qmcpack qe-gipaw wannier90";

void check_cmake(Step& step) {
    check_common(step);
    for (const std::string parameter : {"with_scalapack", "with_d3q"}) {
        if (step.flag(parameter) && !step.toolchain().options.usempi)
            step.error("conflicting-parameters", parameter + " needs the toolchain option usempi", parameter);
    }
    if (step.dependency("ELPA") && !step.flag("with_scalapack"))
        step.error("conflicting-parameters", "ELPA needs with_scalapack", "with_scalapack");
    if (step.flag("with_qmcpack")) require_dependency(step, "HDF5");
}

void adopt_submodules(Step& step) {
    for (const std::string& name : split_words(submodules)) {
        const std::string unpacked = join_path(step.build_dir(), name), place = "external/" + name;
        if (!step.is_directory(unpacked).value_or(false)) continue;
        step.remove(place);
        step.move(unpacked, place).because("it is among the sources");
        if (!step.is_file(unpacked + "/.git").value_or(false))
            step.make_directory(place + "/.git").because("without that, CMake would clone it");
    }
}

void configure_cmake(Step& step) {
    adopt_submodules(step);
    const ToolchainOptions& toolchain = step.toolchain().options;
    Options options(step, "configopts");
    // CMake finds MKL by itself, with the interface that suits the compiler.
    if (const std::string vendor = cmake_blas_vendor(step); !vendor.empty() && !starts_with(vendor, "Intel"))
        options.set("-DBLA_VENDOR", vendor, "the toolchain's BLAS");
    options.set("-DQE_ENABLE_MPI", on_off(toolchain.usempi), whether_option("usempi", toolchain.usempi));
    options.set("-DQE_ENABLE_OPENMP", on_off(toolchain.openmp), whether_option("openmp", toolchain.openmp));
    for (const auto& [name, parameter] : {std::pair{"-DQE_ENABLE_CUDA", "with_cuda"},
                                          {"-DQE_ENABLE_OPENACC", "with_cuda"},
                                          {"-DQE_ENABLE_SCALAPACK", "with_scalapack"},
                                          {"-DQE_ENABLE_FOX", "with_fox"}})
        options.set(name, on_off(step.flag(parameter)), parameter);
    for (const std::string software : {"HDF5", "libxc", "ELPA"}) {
        options.set("-DQE_ENABLE_" + to_upper(software), on_off(step.dependency(software).has_value()),
                    whether_dependency(step, software));
    }
    Strings plugins;
    for (const auto& [parameter, name] :
         {std::pair{"with_gipaw", "gipaw"}, {"with_d3q", "d3q"}, {"with_qmcpack", "pw2qmcpack"}}) {
        if (step.flag(parameter)) plugins.emplace_back(name);
    }
    if (!plugins.empty()) options.set("-DQE_ENABLE_PLUGINS", join(plugins, ";"), "the recipe's with_ parameters");
    options.add("-DQE_ENABLE_TEST=ON", "its tests are run");
    options.set("-DTESTCODE_NPROCS", std::to_string(step.parameter("test_suite_nprocs").as_integer()),
                "test_suite_nprocs");
    options.add("-DQE_CLOCK_SECONDS=ON", "times in seconds are easier to read by script");
    if (step.version() == "7.3.1" && step.flag("build_shared_libs")) {
        step.set_variable("LDFLAGS", step.variable("LDFLAGS").value + " -Wl,--copy-dt-needed-entries")
            .because("its programs do not name all the libraries that they need");
    }
    step.parent({{"configopts", options.text()}});
}

/// test_suite_max_failed, or fewer if so many would miss test_suite_threshold.
std::int64_t allowed_ctest_failures(Step& step) {
    const std::int64_t most = step.parameter("test_suite_max_failed").as_integer();
    const double threshold = step.parameter("test_suite_threshold").as_real();
    const Strings listing = split_words(step.output_of("ctest -N | grep '^Total Tests:'").value_or(""));
    const std::optional<std::int64_t> total = listing.empty() ? std::nullopt : parse_integer(listing.back());
    constexpr double rounding = 1e-9;
    return total ? std::min(most, static_cast<std::int64_t>((1 - threshold) * static_cast<double>(*total) + rounding))
                 : most;
}

void test_cmake(Step& step) {
    constexpr int threads_of_a_rank = 4;
    if (step.parameter("runtest") == false) return;
    const int ranks = std::max(1, static_cast<int>(step.parameter("test_suite_nprocs").as_integer()));
    const int at_once = step.flag("with_cuda") ? 1 : std::max(1, step.parallel() / (ranks * threads_of_a_rank));
    Action& suite = step.test(step.name(), "ctest",
                              join_words({step.text("pretestopts"), "ctest -j", std::to_string(at_once),
                                          "--output-on-failure", step.text("testopts")}));
    allow_failures(step, with_mpi_ranks(step, suite, at_once * ranks), allowed_ctest_failures(step));
}

void sanity_check_cmake(Step& step) {
    expect_programs(step, split_words(step.text("buildopts")), true);
    if (step.flag("with_gipaw")) step.expect_file({"bin/gipaw.x"});
    if (step.flag("with_qmcpack")) step.expect_file({"bin/pw2qmcpack.x"});
    if (!step.flag("with_d3q")) return;
    expect_files(step, "bin/", programs_of_d3q, ".x");
    expect_files(step, "bin/d3_", "db import_shengbte interpolate2 qha rmzeu", ".x");
}

// With configure

/// buildopts, with the targets that parameters turn on and off.
Strings make_targets(Context& context) {
    Strings targets = split_command(context.text("buildopts"));
    for (const auto& [parameter, target] :
         {std::pair{"with_epw", "epw"}, {"with_gipaw", "gipaw"}, {"with_wannier90", "w90"}}) {
        if (!context.flag(parameter)) {
            targets.erase(std::remove(targets.begin(), targets.end(), target), targets.end());
        } else if (!contains(targets, target)) {
            targets.emplace_back(target);
        }
    }
    return targets;
}

void check_configure(Step& step) {
    check_common(step);
    if (!compiler_is(step, "GCC") && !compiler_is(step, "Intel"))
        step.error("unknown-compiler", "before 7.3.1, it can be built only with GCC or Intel's compilers", "toolchain");
    if (step.dependency("FoX")) step.error("conflicting-parameters", "it must use its own FoX", "dependencies");
    for (const std::string parameter : {"test_suite_threshold", "with_ace"}) {
        if (!step.raw_parameter(parameter).is_none())
            step.note("ignored-parameter", parameter + " has no effect on this version", parameter);
    }
}

// Upstream's patches may be for any of the sources.
void patch(Step& step) {
    step.parent();
    const std::vector<SourceFile> sources = step.sources();
    for (Action& action : step.actions()) {
        if (action.is(ActionKind::patch) && !sources.empty() && action.to() == sources.front().directory)
            action.to(step.build_dir());
    }
}

/// The choices of a build: what configure is told, and what is corrected in the make.inc that it writes.
struct Choices {
    Options options;
    Strings definitions;
    VariableTable replaced, extended;
    Strings numerical_libraries;
};

void choose_parallelism(Step& step, Choices& choices) {
    const ToolchainOptions& toolchain = step.toolchain().options;
    if (toolchain.openmp || step.flag("hybrid")) {
        choices.options.add("--enable-openmp", toolchain.openmp ? whether_option("openmp", true) : "hybrid");
        choices.definitions.emplace_back("-D_OPENMP");
        choices.extended.emplace_back("(?:LD|C|F|F90)FLAGS", compiler_is(step, "Intel") ? "-qopenmp" : "-fopenmp");
    }
    choices.options.add(toolchain.usempi ? "--enable-parallel" : "--disable-parallel",
                        whether_option("usempi", toolchain.usempi));
    if (toolchain.usempi) choices.definitions.emplace_back("-D__MPI");
    if (!step.flag("with_scalapack")) {
        choices.options.add("--without-scalapack", "with_scalapack is off");
    } else if (!step.toolchain().families.scalapack.empty()) {
        choices.options.set("--with-scalapack", step.toolchain().families.mpi == "IntelMPI" ? "intel" : "yes",
                            "the toolchain has ScaLAPACK");
        choices.definitions.emplace_back("-D__SCALAPACK");
    }
}

void choose_libraries(Step& step, Choices& choices) {
    const bool threaded = step.toolchain().options.openmp;
    if (const auto libxc = step.dependency("libxc")) {
        choices.options.add("--with-libxc=yes", "libxc is a dependency");
        choices.options.set("--with-libxc-prefix", libxc->root, "libxc is a dependency");
        choices.definitions.emplace_back("-D__LIBXC");
    }
    if (const auto hdf5 = step.dependency("HDF5")) {
        choices.options.set("--with-hdf5", hdf5->root, "HDF5 is a dependency");
        choices.definitions.emplace_back("-D__HDF5");
    }
    std::string elpa_library;
    if (const auto elpa = step.dependency("ELPA")) {
        const std::string name = threaded ? "elpa_openmp" : "elpa";
        const std::string modules = elpa->root + "/include/" + name + "-" + elpa->version + "/modules";
        elpa_library = elpa->root + "/lib/lib" + name + ".a";
        choices.options.set("--with-elpa-include", modules, "ELPA is a dependency");
        choices.options.set("--with-elpa-lib", elpa_library, "ELPA is a dependency");
        choices.definitions.emplace_back("-D__ELPA");
        choices.extended.emplace_back("IFLAGS", "-I" + modules);
    }
    // With Intel's compilers, configure finds MKL.
    const bool has_mkl = compiler_is(step, "Intel") && step.dependency("imkl");
    choices.definitions.emplace_back(has_mkl ? "-D__DFTI" : "-D__FFTW3");
    for (const std::string role : {"BLAS", "LAPACK", "FFT", "SCALAPACK"}) {
        if (has_mkl || (role == "SCALAPACK" && !step.flag("with_scalapack"))) continue;
        const std::string libraries = join_words({role == "SCALAPACK" ? elpa_library : "",
                                                  toolchain_variable(step, "LIB" + role + (threaded ? "_MT" : ""))});
        choices.replaced.emplace_back(role + "_LIBS", libraries);
        choices.numerical_libraries.push_back(libraries);
    }
}

void correct_makefiles(Step& step, Choices& choices) {
    if (compiler_is(step, "Intel")) {
        choices.extended.emplace_back("F90FLAGS", "-fpp -assume byterecl");
        choices.extended.emplace_back("FFLAGS", "-assume byterecl");
    } else {
        const bool is_strict =
            version_in(step.dependency("GCCcore").value_or(Dependency{"", "10", ""}).version, ">=10");
        choices.extended.emplace_back("F90FLAGS", is_strict ? "-cpp -fallow-argument-mismatch" : "-cpp");
    }
    choices.replaced.emplace_back("DFLAGS", join_words(choices.definitions) + " -w");
    choices.replaced.emplace_back("(?:BLAS|LAPACK)_LIBS_SWITCH", "external");
    choices.replaced.emplace_back("LD_LIBS", step.variable("LIBS").value);
    const auto edit = [&](const char* file, const std::string& kept, const std::string& value) {
        step.edit(file, "(?m)^(" + kept + ").*", "\\1 " + replace_all(value, "\\", "\\\\")).may_fail();
    };
    for (const auto& [name, value] : choices.replaced) edit("make.inc", name + "[ \\t]*=", value);
    for (const auto& [name, value] : choices.extended) edit("make.inc", name + "[ \\t]*=.*", value);
    if (!choices.numerical_libraries.empty())
        edit("install/make_wannier90.inc", "LIBS[ \\t]*=", join_words(choices.numerical_libraries));
}

// Its makefiles download a plugin unless they find it under this name.
void adopt_plugins(Step& step) {
    const std::string top = step.start_dir();
    for (const std::string& path : step.glob(step.build_dir(), "*").value_or({})) {
        const std::string name = base_name(path);
        if (starts_with(top + "/", path + "/") || name == "d3q-latest") continue;
        step.move(path, join_path(top, name)).because("it is among the sources");
        const std::string plugin = split(starts_with(name, "qe-") ? name.substr(3) : name, '-').at(0);
        if (plugin == "wannier90") step.symlink(name, join_path(top, "W90"));
        if (contains(split_words("d3q gipaw plumed want yambo"), plugin))
            step.symlink(name, join_path(top, to_upper(plugin)));
    }
}

void configure_make(Step& step) {
    Choices choices{Options(step, "configopts"),
                    {compiler_is(step, "Intel") ? "-D__INTEL_COMPILER" : "-D__GFORTRAN__"}};
    choose_parallelism(step, choices);
    choose_libraries(step, choices);
    if (step.flag("with_fox") && version_in(step.version(), ">=7.2")) choices.options.add("--with-fox=yes", "with_fox");
    step.parent({{"configopts", choices.options.text()}});
    correct_makefiles(step, choices);
    adopt_plugins(step);
}

void test_make(Step& step) {
    if (step.parameter("runtest") == false) return;
    const int ranks = step.toolchain().options.usempi ? std::min(step.parallel(), 4) : 1;
    if (version_in(step.version(), "<7.1")) {
        step.edit("test-suite/ENVIRONMENT", "(export NETWORK_PSEUDO=).*",
                  "\\1https://pseudopotentials.quantum-espresso.org/upf_files/")
            .may_fail()
            .because("the pseudopotentials have moved");
    }
    const bool counts_ranks = version_in(step.version(), ">=7.2");
    Strings words{step.text("pretestopts"), counts_ranks ? "NPROCS=" + std::to_string(ranks) : "", "make -k"};
    for (const std::string& target : step.texts("test_suite_targets")) {
        if (target == "epw" && !step.flag("with_epw")) continue;
        if (target == "tddfpt" && version_in(step.version(), "<6.8")) continue;  // its makefile has no such target
        words.push_back("run-tests-" + target + (counts_ranks ? "" : ranks > 1 ? "-parallel" : "-serial"));
    }
    words.push_back(step.text("testopts"));
    Action& suite = step.test(step.name(), "testcode", join_words(words)).in("test-suite");
    allow_failures(step, with_mpi_ranks(step, suite, ranks), step.parameter("test_suite_max_failed").as_integer());
}

void install_make(Step& step) {
    const std::string bin = join_path(step.install_dir(), "bin");
    const Strings targets = make_targets(step);
    step.run("find bin -xtype l -delete").because("it links some programs that it does not build");
    step.copy("bin", bin).keep_symlinks(false);
    for (const auto& [wanted, directory] :
         {std::pair{"upf all", "upflib"}, {"want", "WANT"}, {"w90", "W90"}, {"yambo", "YAMBO"}}) {
        if (!has_any(targets, wanted)) continue;
        for (const std::string& program : step.glob(join_path(step.start_dir(), directory), "*.x").value)
            step.copy(program, join_path(bin, base_name(program))).keep_symlinks(false);
    }
    if (has_any(targets, "upf all")) step.copy("upflib/fixfiles.py", bin + "/fixfiles.py");
}

void sanity_check_make(Step& step) {
    const Strings targets = make_targets(step);
    expect_programs(step, targets, false);
    if (has_any(targets, "upf all")) step.expect_file({"bin/fixfiles.py"});
    for (const auto& [wanted, names] :
         {std::pair{"pw all", "dist"}, {"gipaw", "gipaw"}, {"w90", "wannier90 postw90"}, {"d3q", programs_of_d3q}}) {
        if (has_any(targets, wanted)) expect_files(step, "bin/", names, ".x");
    }
}

Easyblock& declare(Plugin& plugin, const char* versions, const char* parent) {
    return plugin.easyblock("QuantumESPRESSO", std::string("Electronic structure with plane waves, through ") + parent)
        .versions(versions)
        .extends(parent)
        .parameter("with_scalapack", "bool", true, "Use ScaLAPACK")
        .parameter("with_fox", "bool", false, "Read and write XML with FoX")
        .parameter("with_gipaw", "bool", true, "Build GIPAW")
        .parameter("test_suite_max_failed", "integer", 0, "How many tests may fail")
        .parameter("test_suite_threshold", "any", 0.97, "The share of the tests that must pass, from 7.3.1");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    declare(plugin, ">=7.3.1", "CMakeMake")
        .parameter("with_cuda", "bool", false, "Build for NVIDIA's GPUs, with OpenACC")
        .parameter("with_d3q", "bool", false, "Build D3Q")
        .parameter("with_qmcpack", "bool", false, "Build pw2qmcpack")
        .parameter("test_suite_nprocs", "integer", 1, "The ranks of each test")
        .parameter("test_suite_allow_failures", "texts", List{}, "Parts of the names of tests to exclude")
        .parameter("test_mpi_socket_binding", "bool", true, "Has no effect: the tests' ranks are never bound to cores")
        .step("check", check_cmake)
        .step("configure", configure_cmake)
        .step("test", test_cmake)
        .step("sanitycheck", sanity_check_cmake);

    declare(plugin, ">=6.7,<7.3.1", "ConfigureMake")
        .parameter("hybrid", "bool", false, "Use OpenMP, also without the toolchain option")
        .parameter("with_ace", "bool", false, "Has no effect: these versions always have it")
        .parameter("with_epw", "bool", true, "Build EPW")
        .parameter("with_wannier90", "bool", false, "Build Wannier90")
        .parameter("with_d3q", "bool", false, "Has no effect before 7.3.1: name the target d3q in buildopts")
        .parameter("with_qmcpack", "bool", false, "Has no effect before 7.3.1")
        .parameter("test_suite_targets", "texts", split_words("pw pp ph cp hp tddfpt epw"), "The parts that are tested")
        .parameter("test_suite_allow_failures", "texts",
                   split_words("relax epw_polar cp_h2o_scan_libxc hp_metal_us_magn hp_soc_UV_paw_magn ph_ahc_diam "
                               "tddfpt_magnons_fe"),
                   "Parts of the names of tests whose results are set aside")
        .step("check", check_configure)
        .step("patch", patch)
        .step("configure", configure_make)
        .step("build",
              [](Step& step) {
                  step.parent({{"buildopts", join_words(make_targets(step))}});
              })
        .step("test", test_make)
        .step("install", install_make)
        .step("sanitycheck", sanity_check_make);
}
