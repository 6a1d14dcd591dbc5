#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

Options pocl_options(Context& context) {
    Options options(context, "configopts");
    options.add("-DENABLE_ICD=0", "programs link to it as libOpenCL, with no loader between");
    options.add("-DINSTALL_OPENCL_HEADERS=1", "no other module has them");
    if (context.dependency("CUDA")) options.add("-DENABLE_CUDA=1", "CUDA is a dependency");
    if (const auto clang = context.dependency("Clang")) {
        options.set("-DWITH_LLVM_CONFIG", clang->root + "/bin/llvm-config", "Clang is a dependency");
        options.add("-DSTATIC_LLVM=ON", "that module has no libLLVM.so");
    }
    return options;
}

// CMake gives up if LLVM is too old to know the processor.
void configure(Step& step) {
    if (step.round() > 0 && step.result("configure").value.exit_code == 0) return;
    Options options = pocl_options(step);
    const bool may_retry = step.round() == 0 && !options.recipe_has("-DLLC_HOST_CPU");
    if (step.round() > 0) options.add("-DLLC_HOST_CPU=native", "CMake has failed without it");
    step.parent({{"configopts", options.text()}});
    if (step.round() > 0) step.action("configure").id("configure again");
    if (!may_retry) return;
    step.action("configure").may_fail();
    step.again();
}

void sanitycheck(Step& step) {
    for (const char* file : {"bin/poclcc", "lib/libOpenCL.so"}) step.expect_file({file});
    for (const char* directory : {"include/CL", "lib/pkgconfig"}) step.expect_directory({directory});
    step.run("poclcc -h");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("pocl", "Portable OpenCL, as the OpenCL library itself")
        .extends("CMakeNinja")
        .step("configure", configure)
        .step("sanitycheck", sanitycheck);
}
