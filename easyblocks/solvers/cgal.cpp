#include <blocksmith/scientific.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

void check(Step& step) {
    step.parent();
    for (const char* software : {"Boost", "GMP", "MPFR"}) require_dependency(step, software);
}

void configure(Step& step) {
    for (const std::string software : {"GMP", "MPFR"}) {
        step.set_variable(software + "_INC_DIR", root_of(step, software) + "/include");
        step.set_variable(software + "_LIB_DIR", root_of(step, software) + "/lib");
    }
    step.set_variable("BOOST_ROOT", root_of(step, "Boost"));
    step.parent();
}

void sanity_check(Step& step) {
    expect_files(step, "bin/cgal_", "create_cmake_script make_macosx_app");
    expect_files(step, "lib64/lib", "CGAL CGAL_Core", ".so");
    expect_directories(step, "include/CGAL lib64/cmake/CGAL");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("CGAL", "The geometry library, in the versions that are more than headers")
        .versions(">=4.12,<5")
        .extends("CMakeMake")
        .step("check", check)
        .step("configure", configure)
        .step("sanitycheck", sanity_check);
}
