#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

void configure(Step& step) {
    Options options(step, "configopts");
    const ToolchainFamilies& families = step.toolchain().families;
    if (!families.blas.empty()) {
        options.add(R"(-DBLAS_LIBRARY:PATH="$LIBBLAS")", "the toolchain's BLAS");
        if (families.blas != "FlexiBLAS")
            options.add("-DALLOW_FLEXIBLAS_LINUX=OFF",
                        "it would prefer the system's FlexiBLAS to the toolchain's BLAS");
    }
    if (!families.lapack.empty()) options.add(R"(-DLAPACK_LIBRARY:PATH="$LIBLAPACK")", "the toolchain's LAPACK");
    step.parent({{"configopts", options.text()}});
}

void sanity_check(Step& step) {
    step.expect_file({"include/armadillo"});
    step.expect_file({"lib/libarmadillo.so", "lib64/libarmadillo.so"});
    step.expect_directory({"include/armadillo_bits"});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Armadillo", "Linear algebra for C++, on the toolchain's BLAS and LAPACK")
        .versions(">=11")
        .extends("CMakeMake")
        .step("configure", configure)
        .step("sanitycheck", sanity_check);
}
