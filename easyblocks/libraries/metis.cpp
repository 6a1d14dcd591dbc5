#include "libraries.hpp"

using namespace blocksmith;
using namespace blocksmith::libraries;

namespace {

// Quoted twice, since the makefile hands it to a second shell.
Decision prefix_option(Context& context) {
    if (context.flag("prefix_opt") || context.flag("configure_without_installdir")) return context.inherited();
    return {"prefix=" + shell_quote(shell_quote(context.install_dir())), "the package installs into its own directory"};
}

void sanity_check(Step& step) {
    expect_each(step, "bin/", "cmpfillin gpmetis graphchk m2gmetis mpmetis ndmetis");
    step.expect_file({"include/metis.h"});
    // To the makefile, even shared=0 means shared.
    for (const std::string& shared : assigned_in_iterations(step, "shared"))
        expect_library(step, "metis", !shared.empty());
    step.run(R"(printf '4 3\n2\n1 3\n2 4\n3\n' > line && gpmetis line 2 && test -s line.part.2)")
        .because("it must cut a graph in two");
}

void check_parallel(Step& step) {
    step.parent();
    require_mpi(step);
    if (step.flag("build_shared_libs"))
        step.error("unsupported-parameter", "for a shared ParMETIS, give -DSHARED=1 in configopts",
                   "build_shared_libs");
}

void configure_parallel(Step& step) {
    const std::string metis = join_path(step.start_dir(), "metis");
    Options options(step, "configopts");
    options.set("-DMETIS_PATH", metis, "it needs the METIS that comes with it");
    options.set("-DGKLIB_PATH", metis + "/GKlib", "it needs the GKlib that comes with it");
    options.add(R"(-DCMAKE_C_COMPILER="$MPICC")", "it does not look for MPI");
    if (step.toolchain().options.openmp) options.add("-DOPENMP=ON", "the toolchain option openmp is set");
    step.parent({{"configopts", options.text()}});
}

void install_parallel(Step& step) {
    const auto installed = [&](const std::string& path) { return join_path(step.install_dir(), path); };
    step.parent();
    step.copy("libmetis/libmetis.a", installed("lib/libmetis.a"))
        .because("ParMETIS leaves out the METIS that it needs");
    step.copy(join_path(step.start_dir(), "metis/include/metis.h"), installed("include/metis.h"));
    const auto link = [&](const char* target, const char* path) {
        step.symlink(installed(target), installed(path))
            .if_needed()
            .because("some packages look for libraries and headers in Lib");
    };
    link("lib", "Lib");
    link("include/metis.h", "lib/metis.h");
    link("include/parmetis.h", "lib/parmetis.h");
}

void sanity_check_parallel(Step& step) {
    expect_each(step, "include/", "metis.h parmetis.h");
    expect_library(step, "metis", false);
    for (const std::string& shared : assigned_in_iterations(step, "-DSHARED"))
        expect_library(step, "parmetis", !shared.empty() && !is_false_in_cmake(shared));
    step.expect_directory({"Lib"});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    // The top makefile only wraps CMake, and cuts the make below it off from the jobserver.
    plugin.easyblock("METIS", "The graph partitioner; shared=1 in configopts builds the shared library")
        .versions(">=5.1,<5.2")
        .extends("ConfigureMake")
        .shell_parameter("configure_cmd", "text", "make config BUILDDIR=objects", "The program that configures")
        .shell_parameter("build_cmd", "text", "make -C objects", "The program that builds")
        .shell_parameter("install_cmd", "text", "make -C objects install", "The command that installs")
        .decision("prefix_option", prefix_option)
        .step("sanitycheck", sanity_check);

    plugin.easyblock("ParMETIS", "METIS for MPI; -DSHARED=1 in configopts builds the shared library")
        .versions(">=4")
        .extends("CMakeMake")
        .step("check", check_parallel)
        .step("configure", configure_parallel)
        .step("install", install_parallel)
        .step("sanitycheck", sanity_check_parallel);
}
