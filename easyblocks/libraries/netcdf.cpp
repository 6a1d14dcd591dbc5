#include "libraries.hpp"

#include <blocksmith/mpi.hpp>

using namespace blocksmith;
using namespace blocksmith::libraries;

namespace {

struct Library {
    const char* software;
    const char* name;
    const char* variable;
};

constexpr Library linked_libraries[] = {{"HDF5", "hdf5", "-DHDF5_C_LIBRARY"},
                                        {"HDF5", "hdf5_hl", "-DHDF5_HL_LIBRARY"},
                                        {"cURL", "curl", "-DCURL_LIBRARY"},
                                        {"Szip", "sz", "-DSZIP_LIBRARY"},
                                        {"zlib", "z", "-DZLIB_LIBRARY"}};

std::string shared_library(Context& context, const Dependency& dependency, const std::string& name) {
    const std::string file = "/lib" + name + ".so", in_lib = dependency.root + "/lib" + file,
                      in_lib64 = dependency.root + "/lib64" + file;
    return !context.is_file(in_lib).value_or(true) && context.is_file(in_lib64).value_or(false) ? in_lib64 : in_lib;
}

void configure(Step& step) {
    Options options(step, "configopts");
    for (const std::string software : {"HDF5", "cURL", "Szip", "zlib", "PnetCDF"}) {
        if (const auto dependency = step.dependency(software)) {
            options.set("-D" + to_upper(software) + "_INCLUDE_DIR", dependency->root + "/include",
                        software + " is a dependency");
        }
    }
    for (const Library& library : linked_libraries) {
        if (const auto dependency = step.dependency(library.software)) {
            options.set(library.variable, shared_library(step, *dependency, library.name),
                        "CMake could take the system's, or a static one");
        }
    }
    if (const auto hdf5 = step.dependency("HDF5"))
        step.set_variable("HDF5_ROOT", hdf5->root).because("CMake's FindHDF5 looks there first");
    if (step.dependency("PnetCDF")) {
        options.add(version_in(step.version(), ">=4.9.3") ? "-DNETCDF_ENABLE_PNETCDF=ON" : "-DENABLE_PNETCDF=ON",
                    "PnetCDF is a dependency");
    }
    step.parent({{"configopts", options.text()}});
}

void test(Step& step) {
    constexpr int usual_ranks = 4;
    step.parent();
    if (!step.toolchain().options.usempi) return;
    for (Action& action : step.actions()) {
        if (action.is(ActionKind::test)) with_mpi_ranks(step, action, usual_ranks);
    }
}

void sanity_check(Step& step) {
    expect_each(step, "bin/nc", "-config copy dump gen gen3");
    step.expect_file({"include/netcdf.h"});
    const Value forced = step.parameter("build_shared_libs");
    for (const std::string& shared : assigned_in_iterations(step, "-DBUILD_SHARED_LIBS"))
        expect_library(step, "netcdf", forced.is_none() ? !is_false_in_cmake(shared) : forced.truthy());
    step.run("nc-config --help");
    const std::string format = step.dependency("HDF5") ? "netCDF-4" : "classic";
    step.run("echo 'netcdf a { variables: int n; data: n = 42; }' | ncgen -k " + format +
             " -o a.nc && ncdump a.nc | grep 'n = 42'")
        .because("it must write and read the " + format + " format");
}

void configure_fortran(Step& step) {
    Options options(step, "configopts");
    if (step.toolchain().options.pic) options.add("--with-pic", "toolchainopts has pic");
    if (!step.toolchain().is_system()) {
        options.add(R"(FC="$F90")", "the toolchain's compiler for Fortran 90");
        options.add(R"(FCFLAGS="$FFLAGS")", "both Fortran interfaces get the same flags");
    }
    step.parent({{"configopts", options.text()}});
}

void sanity_check_fortran(Step& step) {
    step.expect_file({"bin/nf-config"});
    expect_each(step, "lib/libnetcdff.", "a so");
    expect_each(step, "include/", "netcdf.inc netcdf.mod typesizes.mod");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("netCDF", "netCDF's C library and tools, on the HDF5 and the filters that it depends on")
        .versions(">=4.8")
        .extends("CMakeMake")
        .step("configure", configure)
        .step("test", test)
        .step("sanitycheck", sanity_check);

    plugin.easyblock("netCDF-Fortran", "netCDF's Fortran library")
        .versions(">=4.5")
        .extends("ConfigureMake")
        .step("configure", configure_fortran)
        .step("sanitycheck", sanity_check_fortran);
}
