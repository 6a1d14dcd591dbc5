#include <blocksmith/scientific.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

/// From 6 on, its makefiles only call CMake.
bool is_all_cmake(Context& context) {
    return version_in(context.version(), ">=6");
}

std::string prefix_option(Context& context) {
    return "-DCMAKE_INSTALL_PREFIX=" + shell_quote(context.install_dir());
}

bool names_blas(Context& context) {
    return contains(context.text("cmake_options"), "-DBLA_VENDOR=");
}

void check(Step& step) {
    step.parent();
    require_dependency(step, "CMake");
    require_lapack(step);
    const std::string blas = step.toolchain().families.blas;
    if (is_all_cmake(step) && !blas.empty() && !names_blas(step) && cmake_blas_vendor(step).empty())
        step.error("missing-blas", "give CMake's name for " + blas + " as -DBLA_VENDOR in cmake_options", "toolchain");
}

Options with_libraries(Step& step, const char* parameter) {
    Options options(step, parameter);
    options.add(R"(BLAS="$LIBBLAS_MT")", "the toolchain's threaded BLAS");
    options.add(R"(LAPACK="$LIBLAPACK_MT")", "the toolchain's threaded LAPACK");
    const auto metis = step.dependency("ParMETIS") ? step.dependency("ParMETIS") : step.dependency("METIS");
    if (metis) {
        options.set("MY_METIS_LIB", metis->root + "/lib/libmetis.a", metis->name + " is a dependency");
        options.set("MY_METIS_INC", metis->root + "/include", metis->name + " is a dependency");
    }
    return options;
}

void build(Step& step) {
    if (is_all_cmake(step)) {
        const std::string vendor = names_blas(step) ? "" : "-DBLA_VENDOR=" + cmake_blas_vendor(step);
        const std::string options = join_words({prefix_option(step), vendor, step.text("cmake_options")});
        step.parent({{"prebuildopts", join_words({step.text("prebuildopts"), "CMAKE_OPTIONS=\"" + options + "\""})}});
    } else {
        // AUTOCC would take Intel's compiler wherever it finds one.
        step.parent({{"prebuildopts", join_words({step.text("prebuildopts"), "AUTOCC=no"})},
                     {"buildopts", with_libraries(step, "buildopts").text()}});
    }
    // Its makefiles would give CMake eight jobs.
    for (Action& action : step.actions()) action.env("JOBS", std::to_string(step.parallel()));
}

void install(Step& step) {
    if (is_all_cmake(step)) return step.parent();
    Options options = with_libraries(step, "installopts");
    options.set("INSTALL", step.install_dir(), "the prefix of the parts that make builds");
    options.set("CMAKE_OPTIONS", prefix_option(step), "the prefix of the parts that CMake builds");
    step.parent({{"installopts", options.text()}});
}

void sanity_check(Step& step) {
    expect_files(step, "lib/lib", "amd btf camd ccolamd cholmod colamd cxsparse klu ldl rbio spqr umfpack", ".so");
    step.run("test ! -e " + shell_quote(join_path(step.install_dir(), "lib/libmetis.so")))
        .always()
        .because("a METIS of its own would clash with the module METIS");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("SuiteSparse", "The sparse matrix libraries, on the toolchain's BLAS")
        .versions(">=5.1.2")
        .extends("ConfigureMake")
        .shell_parameter("cmake_options", "text", "", "More options for CMake, from version 6")
        .step("check", check)
        .skip("configure")
        .step("build", build)
        .step("install", install)
        .step("sanitycheck", sanity_check);
}
