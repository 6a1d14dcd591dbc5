#include <blocksmith/mpi.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

void check(Step& step) {
    step.parent();
    if (!step.toolchain()["families"]["mpi"].truthy())
        step.error("missing-mpi", "ScaLAPACK needs a toolchain with MPI", "toolchain");
}

void test(Step& step) {
    constexpr int ranks_of_each_test = 4;
    step.parent();
    for (Action& action : step.actions()) {
        if (action.kind() == "test") with_mpi_ranks(step, action, ranks_of_each_test);
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("ScaLAPACK", "ScaLAPACK, built with CMake")
        .versions(">=2.1")
        .extends("CMakeMake")
        .step("check", check)
        .step("test", test)
        .step("sanitycheck", [](Step& step) {
            step.expect_file({"lib/libscalapack.a", "lib/libscalapack.so"});
        });
}
