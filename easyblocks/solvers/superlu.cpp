#include <blocksmith/scientific.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

void check(Step& step) {
    step.parent();
    require_lapack(step);
}

void configure(Step& step) {
    Options options(step, "configopts");
    options.add(version_in(step.version(), ">=5.3") ? "-Denable_internal_blaslib=OFF" : "-Denable_blaslib=OFF",
                "the toolchain's BLAS is faster than its own");
    const std::string vendor = cmake_blas_vendor(step);
    const auto cmake = step.dependency("CMake");
    if (vendor.empty() || (vendor == "FlexiBLAS" && cmake && version_in(cmake->version, "<3.19"))) {
        options.set("-DBLAS_LIBRARIES", join(library_files(step, "BLAS", true), ";") + ";pthread",
                    "this CMake cannot find the toolchain's BLAS");
    } else {
        options.set("-DBLA_VENDOR", vendor, "the toolchain's BLAS");
    }
    const std::string parmetis = root_of(step, "ParMETIS"), why = whether_dependency(step, "ParMETIS");
    options.set("-DTPL_ENABLE_PARMETISLIB", on_off(!parmetis.empty()), why);
    if (!parmetis.empty()) {
        options.set("-DTPL_PARMETIS_INCLUDE_DIRS", parmetis + "/include", why);
        options.set("-DTPL_PARMETIS_LIBRARIES", parmetis + "/lib/libparmetis.a;" + parmetis + "/lib/libmetis.a", why);
    }
    step.parent({{"configopts", options.text()}});
}

void test(Step& step) {
    constexpr int usual_ranks = 2;
    step.parent();
    if (step.name() == "SuperLU_DIST") tests_use_ranks(step, usual_ranks);
}

std::string library_suffix(Step& step) {
    return step.flag("build_shared_libs") ? ".so" : ".a";
}

void install(Step& step) {
    step.parent();
    const std::string library = join_path(step.install_dir(), "lib/libsuperlu");
    step.symlink(library + "_" + step.version() + library_suffix(step), library + library_suffix(step))
        .if_needed()
        .because("some releases have their version in the library's name");
}

void sanity_check(Step& step) {
    step.expect_file({"include/supermatrix.h"});
    step.expect_file({"lib/libsuperlu" + library_suffix(step)});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("SuperLU", "The sparse direct solver, and SuperLU_DIST, on the toolchain's BLAS")
        .versions(">=5")
        .extends("CMakeMake")
        .parameter("build_shared_libs", "bool", false, "Build the shared library in place of the static one")
        .shell_parameter("runtest", "text|bool", "test", "The target that tests")
        .step("check", check)
        .step("configure", configure)
        .step("test", test)
        .step("install", install)
        .step("sanitycheck", sanity_check);
}
