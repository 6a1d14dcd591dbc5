#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

// Without a type, CMake would take the folder as relative to the build.
void configure(Step& step) {
    Options options(step, "configopts");
    options.set("-DINCLUDE_INSTALL_DIR:STRING", "include", "programs find <Eigen/Core> without a further -I");
    step.parent({{"configopts", options.text()}});
}

void sanitycheck(Step& step) {
    for (const std::string header :
         {"Cholesky", "Core", "Dense", "Eigen", "Eigenvalues", "Geometry", "LU", "QR", "SVD", "Sparse"})
        step.expect_file({"include/Eigen/" + header});
    for (const char* file : {"include/signature_of_eigen3_matrix_library", "share/pkgconfig/eigen3.pc",
                             "share/eigen3/cmake/Eigen3Config.cmake"})
        step.expect_file({file});
    step.run("! grep -rF '${PACKAGE_PREFIX_DIR}/${PACKAGE_PREFIX_DIR}' " +
             shell_quote(join_path(step.install_dir(), "share/eigen3/cmake")))
        .because("with the prefix twice, find_package leads nowhere");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Eigen", "Eigen's headers, directly under include")
        .versions(">=3.3.4")
        .extends("CMakeMake")
        .step("configure", configure)
        .step("sanitycheck", sanitycheck);
}
