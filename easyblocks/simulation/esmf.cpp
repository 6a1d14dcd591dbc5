#include <blocksmith/scientific.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

void check(Step& step) {
    step.parent();
    require_mpi(step);
    if (!step.flag("disable_lapack")) require_lapack(step);
}

// It has no configure: its makefiles read the environment.
void configure(Step& step) {
    const ToolchainFamilies& families = step.toolchain().families;
    const auto set = [&](const std::string& name, const std::string& value, const char* why) {
        step.set_variable("ESMF_" + name, value).because(why);
    };
    set("DIR", step.start_dir(), "its sources");
    set("INSTALL_PREFIX", step.install_dir(), "the prefix");
    for (const std::string kind : {"bin", "lib", "mod"})
        set("INSTALL_" + to_upper(kind) + "DIR", kind, "it would add directories for the compiler and MPI");
    set("COMPILER", families.compiler == "GCC" ? "gfortran" : to_lower(families.compiler), "the toolchain's compilers");
    set("F90COMPILEOPTS", step.variable("F90FLAGS").value, "the toolchain's flags");
    set("CXXCOMPILEOPTS", step.variable("CXXFLAGS").value, "the toolchain's flags");
    set("COMM", families.mpi == "MPICH" ? "mpich2" : to_lower(families.mpi), "the toolchain's MPI");
    if (step.flag("disable_lapack")) {
        set("LAPACK", "OFF", "disable_lapack");
        set("MOAB", "OFF", "it needs LAPACK");
    } else {
        set("LAPACK", "user", "the toolchain's LAPACK");
        set("LAPACK_LIBS", join_words({step.variable("LDFLAGS").value, toolchain_variable(step, "LIBLAPACK_MT")}),
            "the toolchain's LAPACK");
    }
    if (step.dependency("netCDF")) set("NETCDF", "nc-config", "netCDF is a dependency");
    step.run("make info").id("configure").because("the log must show its settings");
}

/// Later, ESMPy is a package of its own.
bool has_esmpy(Step& step) {
    return version_in(step.version(), "<8.4") && is_listed_in(step, "dependencies", "Python");
}

std::string makefile(Step& step) {
    return join_path(step.install_dir(), "lib/esmf.mk");
}

void install(Step& step) {
    step.parent();
    if (!has_esmpy(step)) return;
    step.run("python setup.py build --ESMFMKFILE=" + shell_quote(makefile(step)) +
             " && python setup.py install --prefix=" + shell_quote(step.install_dir()))
        .in("src/addon/ESMPy")
        .because("Python is a dependency");
}

void write_module(Step& step) {
    step.parent();
    step.module_variable("ESMFMKFILE", makefile(step));
}

void sanity_check(Step& step) {
    expect_files(step, "bin/ESMF_", "PrintInfo PrintInfoC Regrid RegridWeightGen Scrip2Unstruct WebServController");
    expect_files(step, "lib/", "esmf.mk libesmf.a libesmf.so");
    expect_directories(step, "include mod");
    if (has_esmpy(step)) step.run("python -c 'import ESMF'");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("ESMF", "The Earth System Modeling Framework, on the toolchain's MPI and LAPACK")
        .versions(">=8.1")
        .extends("ConfigureMake")
        .parameter("disable_lapack", "bool", false, "Build without LAPACK, and so without MOAB")
        .step("check", check)
        .step("configure", configure)
        .step("install", install)
        .step("module", write_module)
        .step("sanitycheck", sanity_check);
}
