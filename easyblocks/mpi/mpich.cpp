#include "ring.hpp"

#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

bool is_before_4(Context& context) {
    return version_in(context.version(), "<4");
}

Decision device(Context& context) {
    const std::string given = context.text("device");
    if (context.dependency("UCX") && given == "ch4") return {"ch4:ucx", "UCX is a dependency"};
    return {given, "the recipe's device, or its default"};
}

void check(Step& step) {
    step.parent();
    if (step.dependency("UCX") && step.decide("device") != "ch4:ucx")
        step.error("conflicting-parameters", "UCX is a dependency, and only the device ch4 can use it", "device");
    if (step.flag("mpi_abi") && version_in(step.version(), "<4.3"))
        step.error("unsupported-parameter", "mpi_abi needs MPICH 4.3", "mpi_abi");
    if (step.dependency("CUDA") && is_before_4(step))
        step.error("unsupported-parameter", "CUDA needs MPICH 4", "dependencies");
}

// configure would put these into mpicc and its like, and so into every user's build.
void keep_flags_out_of_wrappers(Step& step) {
    for (const std::string name : {"CFLAGS", "CPPFLAGS", "CXXFLAGS", "FCFLAGS", "FFLAGS", "LDFLAGS", "LIBS"}) {
        const std::string value = step.variable(name).value, own = "MPICHLIB_" + name;
        if (value.empty()) continue;
        step.set_variable(own, join_words({value, step.variable(own).value_or("")}))
            .because("only the library is built with these");
        // MPICH 3 looks there for -fallow-argument-mismatch.
        if (name != "FFLAGS" || !is_before_4(step)) step.unset_variable(name);
    }
    for (const char* name : {"F90", "F90FLAGS"}) step.unset_variable(name).because("configure refuses it");
}

void configure(Step& step) {
    keep_flags_out_of_wrappers(step);
    Options options(step, "configopts");
    const bool debug = step.flag("debug");
    const char* speed = is_before_4(step) ? debug ? "--enable-fast=none" : "--enable-fast"
                        : debug           ? "--enable-error-checking=all --enable-timing=runtime --enable-debuginfo"
                                          : "--enable-error-checking=no --enable-timing=none";
    for (const std::string& option : split_words(speed)) options.add(option, debug ? "debug is on" : "debug is off");
    for (const auto& [name, option] : {std::pair{"UCX", "--with-ucx"},
                                       {"hwloc", is_before_4(step) ? "--with-hwloc-prefix" : "--with-hwloc"},
                                       {"CUDA", "--with-cuda"}}) {
        if (const auto dependency = step.dependency(name))
            options.set(option, dependency->root, std::string(name) + " is a dependency");
    }
    if (!step.dependency("hwloc")) options.add("--without-hwloc", "the system's must not be picked up");
    if (step.flag("mpi_abi")) options.add("--enable-mpi-abi", "mpi_abi is on");
    for (const char* option : {"--enable-shared", "--enable-static", "--enable-fortran=all", "--enable-cxx"})
        options.add(option, "programs may link either way, in each language");
    options.set("--with-device", step.decide("device").as_text(), "it carries the messages");
    step.parent({{"configopts", options.text()}});
}

void sanitycheck(Step& step) {
    for (const std::string name : {"mpicc", "mpicxx", "mpif77", "mpif90", "mpiexec", "mpiexec.hydra", "mpirun"})
        step.expect_file({"bin/" + name});
    for (const std::string name : {"mpi", "mpicxx", "mpif"}) step.expect_file({"include/" + name + ".h"});
    Strings libraries{"mpi", "mpicxx", "mpifort"};
    if (step.flag("mpi_abi")) libraries.emplace_back("mpi_abi");
    for (const std::string& name : libraries) {
        for (const char* ending : {".so", ".a"}) step.expect_file({"lib/lib" + name + ending});
    }
}

void probes(Step& step) {
    mpi::probe_ring(step);
    if (!step.dependency("CUDA") || !step.unit().gpus.empty()) return;
    for (Action& probe : step.actions()) probe.not_run("this MPICH needs NVIDIA's driver, and the node has no GPU");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("MPICH", "MPICH, with wrappers that contain none of the toolchain's flags")
        .versions(">=3.1.1")
        .extends("ConfigureMake")
        .parameter("debug", "bool", false, "Check arguments and keep timers, at a cost in speed")
        .parameter("device", "text", "ch4", "configure's --with-device; ch4 takes UCX if that is a dependency")
        .parameter("mpi_abi", "bool", false, "Build the library with the standard's ABI too")
        .decision("device", device)
        .step("check", check)
        .step("configure", configure)
        .step("sanitycheck", sanitycheck)
        .step("probes", probes);
}
