#include <blocksmith/scientific.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

void check(Step& step) {
    step.parent();
    require_mpi(step);
    require_lapack(step);
}

void configure(Step& step) {
    Options options(step, "configopts");
    for (const std::string role : {"BLAS", "LAPACK"}) {
        Strings names;
        for (const std::string& word : split_words(toolchain_variable(step, "LIB" + role))) {
            if (starts_with(word, "-l")) names.push_back(word.substr(2));
        }
        const std::string option = "--with-" + to_lower(role), why = "the toolchain's " + role;
        options.set(option + "-libs", join_words(names), why);
        options.set(option + "-lib-dirs", toolchain_variable(step, role + "_LIB_DIR"), why);
    }
    options.set("--with-MPI-include", toolchain_variable(step, "MPI_INC_DIR"), "the toolchain's MPI");
    if (step.dependency("CUDA")) {
        options.add("--with-cuda", "CUDA is a dependency");
        options.set("--with-gpu-arch", join_words(cuda_architectures(step)), "the GPU generations to build for");
    }
    step.parent({{"configopts", options.text()}});
}

void sanity_check(Step& step) {
    Strings iterations = step.raw_parameter("configopts").texts();
    if (iterations.empty()) iterations.emplace_back();
    for (const std::string& options : iterations)
        step.expect_file({contains(options, "--enable-shared") ? "lib/libHYPRE.so" : "lib/libHYPRE.a"});
    step.expect_directory({"include"});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Hypre", "The preconditioners and multigrid solvers, on the toolchain's MPI and BLAS")
        .extends("ConfigureMake")
        .step("check", check)
        .step("configure", configure)
        .step("sanitycheck", sanity_check);
}
