#include "easyblocks/plan_with.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value lammps_plan(const std::string& version, const std::string& more, const std::string& host = "zen2",
                  const std::string& rest = "") {
    return plan_with("LAMMPS/" + version, "foss/2023a",
                     with_mpi_and_openmp + "general_packages = ['MC', 'VTK']\ndependencies = ['Python/3.11.3', " +
                         more + "]\n" + rest,
                     host);
}

}  // namespace

TEST_CASE("LAMMPS's date decides on Kokkos's processor and on tests") {
    const Value old = lammps_plan("23Jun2022", "", "zen4-h100");
    CHECK_THAT(commands_in(old, "configure"),
               has("-DKokkos_ARCH_ZEN3=yes") && has("-DPKG_MC=on") && !has("PKG_VTK") && !has("PKG_INTEL"));
    CHECK(commands_in(old, "test").empty());
    CHECK_THAT(commands_in(old, "install"), !has("install.py"));

    const Value recent = lammps_plan("29Aug2024_update2", "'PyYAML/6', 'VTK/9'", "icelake-a100");
    CHECK_THAT(commands_in(recent, "configure"),
               has("-DKokkos_ARCH_NATIVE=yes") && has("-DPKG_VTK=on") && has("-DPKG_INTEL=on"));
    CHECK(first_command(recent, "test")["runner"] == "ctest");
    CHECK_THAT(commands_in(recent, "sanitycheck"), has("mpirun -n 4 python") && has("in.msst -sf kk -k on"));
    CHECK(commands_in(lammps_plan("29Aug2024", ""), "test").empty());
    CHECK(has_error(lammps_plan("22Jul2025", ""), "missing-dependency"));
}

TEST_CASE("LAMMPS before 29Sep2021 is left to EasyBuild, and a commit is not") {
    for (const std::string version : {"29Sep2021", "7Jan2022", "develop", "570c9d1", "9184ab0"})
        CHECK_THAT(commands_in(lammps_plan(version, "'PyYAML/6'"), "configure"), has("-DPKG_MC=on"));
    for (const std::string version : {"3Mar2020", "30Jul2021"})
        CHECK_THAT(error_of([&] { lammps_plan(version, ""); }).message, has("no easyblock LAMMPS serves version"));
}

TEST_CASE("LAMMPS is built for the newest generation of GPUs") {
    const std::string gpus = "cuda_compute_capabilities = ['10.0', '8.0']\n";
    CHECK_THAT(commands_in(lammps_plan("2Aug2023", "'CUDA/12.8'", "zen2", gpus), "configure"),
               has("-DKokkos_ARCH_BLACKWELL100=yes") && !has("AMPERE"));
    CHECK_THAT(commands_in(lammps_plan("2Aug2023", "'CUDA/12.8'", "zen2", gpus + "kokkos = false"), "configure"),
               has("-DGPU_ARCH=sm_100") && !has("KOKKOS"));
}

TEST_CASE("QuantumESPRESSO uses CMake from 7.3.1") {
    const std::string rest = with_mpi_and_openmp + "dependencies = ['ELPA/2023.05.001', 'HDF5/1.14']\n";
    const Value plan =
        plan_with("QuantumESPRESSO/7.4", "foss/2023a",
                  rest + "with_d3q = true\ntest_suite_allow_failures = ['--hp_']\ntest_suite_max_failed = 5");
    CHECK_THAT(commands_in(plan, "configure"),
               has("-DQE_ENABLE_ELPA=ON") && has("-DQE_ENABLE_LIBXC=OFF") && has("-DQE_ENABLE_PLUGINS='gipaw;d3q'"));
    CHECK(first_command(plan, "test")["allowances"]["other"] == 5);
    CHECK_THAT(fields_in(plan, "test", "exclusions"), has("*--hp_*"));
    CHECK_THAT(fields_in(plan, "expect_file", "any"), has("bin/d3q.x") && has("bin/hp.x"));
    CHECK(has_error(plan_with("QuantumESPRESSO/7.4", "foss/2023a"), "conflicting-parameters"));

    const Value old = plan_with("QuantumESPRESSO/7.2", "foss/2023a", rest + "buildopts = 'pw w90'\nwith_epw = false");
    CHECK_THAT(commands_in(old, "configure"), has("--enable-parallel") && has("/lib/libelpa_openmp.a"));
    CHECK_THAT(fields_in(old, "edit", "replacement"), has("-D__MPI -D__SCALAPACK -D__HDF5 -D__ELPA -D__FFTW3"));
    CHECK(commands_in(old, "build") == "make -j 4 pw gipaw");
    CHECK_THAT(commands_in(old, "test"), has("NPROCS=4 make -k run-tests-pw") && !has("epw"));
    CHECK_THAT(commands_in(plan_with("QuantumESPRESSO/6.7", "foss/2023a", rest), "test"),
               has("run-tests-hp-parallel") && !has("tddfpt"));
}

TEST_CASE("CP2K's arch file has the toolchain and the dependencies") {
    const auto arch_file = [](const std::string& rest) {
        return fields_in(plan_with("CP2K/2023.1", "foss/2023a", "dependencies = ['Libint/2.7', 'PLUMED/2.9']\n" + rest),
                         "write", "text");
    };
    CHECK_THAT(arch_file("type = 'psmp'"), has("FC = mpifort -fopenmp") && has("-D__LIBINT -D__PLUMED2") &&
                                               has("/lib/libint2.a") && has("-lscalapack") && !has("LIBXC"));
    CHECK_THAT(arch_file("plumed = false"), !has("PLUMED2"));
    CHECK(has_error(plan_with("CP2K/2023.1", "foss/2023a", "type = 'ssmp'"), "invalid-parameter"));
}

TEST_CASE("CP2K's C files get its definitions and OpenMP, and popt is built as psmp") {
    const Value plan = plan_with("CP2K/2023.1", "foss/2023a", "type = 'popt'");
    CHECK_THAT(fields_in(plan, "write", "path"), has("arch/Linux-x86-64-foss.psmp"));
    CHECK_THAT(fields_in(plan, "write", "text"), has("CC = mpicc -fopenmp") && has("$(DFLAGS) $(INCLUDES)\nFCFLAGS"));
    CHECK_THAT(fields_in(plan, "expect_file", "any"), has("bin/cp2k.popt") && has("bin/cp2k_shell.psmp"));
}

TEST_CASE("CP2K's regression tests fail with one crash, or with a tenth of wrong results") {
    const Site site;
    const auto passes = [&](int failed, int wrong, const std::string& rest = "") {
        site.write("regtest.log", "Number of FAILED  tests " + std::to_string(failed) + "\nNumber of WRONG   tests " +
                                      std::to_string(wrong) + "\nTotal number of   tests 100\n");
        const std::string command = commands_in(plan_with("CP2K/2023.1", "foss/2023a", rest), "test");
        return site.shell(command.substr(command.find("awk"))).status == 0;
    };
    CHECK(passes(0, 10));
    CHECK_FALSE(passes(0, 11));
    CHECK_FALSE(passes(1, 0));
    CHECK(passes(1, 50, "ignore_regtest_fails = true"));
}

TEST_CASE("Libint builds the library that its compiler writes") {
    const Value plan =
        plan_with("Libint/2.7.2", "GCC/12.3.0", "libint_compiler_configopts = '--with-max-am=6'\nwith_fortran = true");
    CHECK_THAT(commands_in(plan, "configure"), has("./configure --with-max-am=6\nmake export\ncmake") &&
                                                   has("-DENABLE_FORTRAN=ON") && has("/libint-2.7.2"));
    CHECK(commands_in(plan, "test") == "make check");
}

TEST_CASE("ESMF is configured by variables") {
    const Value plan = plan_with("ESMF/8.6.0", "foss/2023a", "disable_lapack = true");
    CHECK_THAT(fields_in(plan, "set_variable", "name"), has("ESMF_MOAB") && !has("ESMF_NETCDF"));
    CHECK_THAT(fields_in(plan, "set_variable", "value"), has("\nopenmpi\n"));
    CHECK_THAT(plan["modulefile"].as_text(), has("ESMFMKFILE"));
}

TEST_CASE("flook is built with one job") {
    CHECK_THAT(commands_in(plan_with("flook/0.8.4", "GCC/12.3.0"), "build"), has("make liball VENDOR=gnu"));
}

TEST_CASE("the modules of Geant4, ROOT and OpenBabel say where their files are") {
    const auto module = [](const std::string& name, const std::string& rest = "") {
        return plan_with(name, "GCC/12.3.0", rest)["modulefile"].as_text();
    };
    CHECK_THAT(module("Geant4/11.0.2", "G4NDLVersion = '4.6'"),
               has("share/Geant4-11.0.2/data/G4NDL4.6") && !has("G4LEDATA"));
    CHECK_THAT(module("ROOT/6.30.06"), has("ROOTSYS") && has("\"PYTHONPATH\", pathJoin(root, \"lib\")"));
    CHECK_THAT(module("OpenBabel/3.1.1"), has("share/openbabel/3.1.1"));
}

TEST_CASE("OpenBabel's bindings are for the dependency Python") {
    const auto options = [](const std::string& rest) {
        return commands_in(plan_with("OpenBabel/3.1.1", "GCC/12.3.0", "dependencies = ['Python/3.11.3']\n" + rest),
                           "configure");
    };
    CHECK_THAT(options(""), has("-DPYTHON_BINDINGS=ON") && has("/lib/libpython3.11.so"));
    CHECK_THAT(options("with_python_bindings = false"), !has("PYTHON_BINDINGS"));
}
