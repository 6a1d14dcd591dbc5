#include <blocksmith/mpi.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

// The engine does this for a toolchain with FlexiBLAS, but ScaLAPACK is itself a part of that toolchain.
void amend(Step& step) {
    step.parent();
    if (!step.dependency("FlexiBLAS")) return;
    Strings banned = step.texts("banned_linked_shared_libs");
    banned.insert(banned.end(), {"openblas", "blis", "blis-mt"});
    step.set_parameter("banned_linked_shared_libs", banned)
        .because("linked to one of FlexiBLAS's backends, it could not be switched to another");
}

void check(Step& step) {
    step.parent();
    if (step.toolchain().families.mpi.empty())
        step.error("missing-mpi", "ScaLAPACK needs a toolchain with MPI", "toolchain");
}

void test(Step& step) {
    constexpr int ranks_of_each_test = 4;
    step.parent();
    for (Action& action : step.actions()) {
        if (action.is(ActionKind::test)) with_mpi_ranks(step, action, ranks_of_each_test);
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("ScaLAPACK", "ScaLAPACK, built with CMake")
        .versions(">=2.1")
        .extends("CMakeMake")
        .step("amend", amend)
        .step("check", check)
        .step("test", test)
        .step("sanitycheck", [](Step& step) {
            step.expect_file({"lib/libscalapack.a", "lib/libscalapack.so"});
        });
}
