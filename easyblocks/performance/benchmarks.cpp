#include <blocksmith/scientific.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

constexpr int ranks_of_sample_input = 4;

void check_hpl(Step& step) {
    step.parent();
    require_mpi(step);
    require_lapack(step);
}

/// HPL's sources are in `directory`. Its script writes the settings of the architecture UNKNOWN.
void configure_hpl(Step& step, const std::string& directory) {
    step.run(join_words({step.text("preconfigopts"), "bash make_generic", step.text("configopts")}))
        .in(directory + "/setup")
        .id("configure");
    step.remove(directory + "/Make.UNKNOWN");
    step.copy(directory + "/setup/Make.UNKNOWN", directory + "/Make.UNKNOWN");
}

void build_hpl(Step& step, const std::string& top_directory) {
    Options options(step, "buildopts");
    options.set("TOPdir", top_directory, "its makefiles would look in the home directory");
    for (const std::string name : {"CC", "MPICC", "LINKER"}) options.add(name + R"(="$MPICC")", "it is an MPI program");
    options.add(R"(LAlib="$LIBLAPACK_MT")", "the toolchain's threaded BLAS");
    for (const char* option :
         {R"(HPL_OPTS="$CPPFLAGS")", R"(CCFLAGS="\$(HPL_DEFS) $CFLAGS")", R"(LINKFLAGS="$CFLAGS $LDFLAGS $LIBS")"})
        options.add(option, "the toolchain's flags");
    if (compiler_is(step, "Intel"))
        options.add("CCNOOPT='$(HPL_DEFS) -O0'", "Intel's compilers would optimise the search for the precision away");
    step.parent_step("ConfigureMake", "build", {{"buildopts", options.text()}});
}

void test_with_sample(Step& step, const std::string& directory, const std::string& command) {
    if (step.parameter("runtest") == false) return;
    Action& suite = step.test(step.name(), "hpl", join_words({step.text("pretestopts"), command}));
    with_mpi_ranks(step, suite.id("test").in(directory), ranks_of_sample_input);
}

std::string launch(Step& step, const char* program) {
    return mpi_command(step, ranks_of_sample_input, join_words({program, step.text("testopts")}));
}

void install_files(Step& step, const std::string& directory, const Strings& names) {
    for (const std::string& name : names)
        step.copy(join_path(directory, name), join_path(step.install_dir(), "bin/" + name));
}

void test_hpcc(Step& step) {
    // It adds its results to a file, and prints nothing.
    test_with_sample(
        step, ".",
        "cp _hpccinf.txt hpccinf.txt && rm -f hpccoutf.txt && " + launch(step, "./hpcc") + " && cat hpccoutf.txt");
}

void sanity_check_hpcc(Step& step) {
    expect_files(step, "bin/", "hpcc _hpccinf.txt");
    with_mpi_ranks(step, step.run("hpcc"), 1);
}

void configure_hpcg(Step& step) {
    step.make_directory("obj");
    step.run(join_words({step.text("preconfigopts"), "../configure MPI_GCC_OMP", step.text("configopts")}))
        .in("obj")
        .id("configure");
}

void build_hpcg(Step& step) {
    Options options(step, "buildopts");
    options.add(R"(CXX="$CXX")", "the toolchain's compiler");
    options.add(R"(CXXFLAGS="\$(HPCG_DEFS) $CXXFLAGS -DMPICH_IGNORE_CXX_SEEK")", "the toolchain's flags");
    step.parent({{"buildopts", options.text()}});
    for (Action& action : step.actions()) action.in("obj");
}

void test_hpcg(Step& step) {
    constexpr int ranks = 2;
    if (!step.flag("runtest")) return;
    // Away from its hpcg.dat, it solves one small problem.
    const std::string run = join_words({mpi_command(step, ranks, "obj/bin/xhpcg"), step.text("testopts")});
    const std::string command = run + R"( && grep -E 'Scaled Residual \[[0-9.e-]+\]' hpcg*txt)";
    with_mpi_ranks(step, step.test(step.name(), "plain", join_words({step.text("pretestopts"), command})), ranks)
        .id("test");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("HPL", "The Linpack benchmark, on the toolchain's MPI and BLAS")
        .extends("ConfigureMake")
        .step("check", check_hpl)
        .step("configure", [](Step& step) { configure_hpl(step, "."); })
        .step("build", [](Step& step) { build_hpl(step, step.start_dir()); })
        .step("test", [](Step& step) { test_with_sample(step, "bin/UNKNOWN", launch(step, "./xhpl")); })
        .step("install",
              [](Step& step) {
                  install_files(step, "bin/UNKNOWN", {"xhpl", "HPL.dat"});
              })
        .step("sanitycheck", [](Step& step) { expect_files(step, "bin/", "xhpl HPL.dat"); });

    plugin.easyblock("HPCC", "The HPC Challenge benchmarks, which include HPL")
        .extends("HPL")
        .step("configure", [](Step& step) { configure_hpl(step, "hpl"); })
        .step("build", [](Step& step) { build_hpl(step, "../../.."); })
        .step("test", test_hpcc)
        .step("install",
              [](Step& step) {
                  install_files(step, ".", {"hpcc", "_hpccinf.txt"});
              })
        .step("sanitycheck", sanity_check_hpcc);

    plugin.easyblock("HPCG", "The conjugate gradient benchmark, with MPI and OpenMP")
        .versions(">=3")
        .extends("ConfigureMake")
        .step("check",
              [](Step& step) {
                  step.parent();
                  require_mpi(step);
              })
        .step("configure", configure_hpcg)
        .step("build", build_hpcg)
        .step("test", test_hpcg)
        .step("install", [](Step& step) { step.copy("obj/bin", join_path(step.install_dir(), "bin")); })
        .step("sanitycheck", [](Step& step) { expect_files(step, "bin/", "xhpcg hpcg.dat"); });
}
