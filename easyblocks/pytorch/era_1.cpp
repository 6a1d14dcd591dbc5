// PyTorch 1.x.

#include "pytorch.hpp"

namespace blocksmith::pytorch {
namespace {

void configure_era_1(Step& step) {
    const std::string script = "tools/setup_helpers/cmake.py";
    const bool is_known =
        contains(step.read_file(script).value_or(version_is(step, "<1.11") ? "" : "WITH_BLAS"), "WITH_BLAS");
    if (!is_known && !assigned_value(step, "WITH_BLAS").empty()) {
        step.edit(script, R"(['"]BLAS['"],)", "'BLAS', 'WITH_BLAS',")
            .because("this setup.py does not hand WITH_BLAS on to CMake");
    }
    step.parent();
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("PyTorch", "PyTorch 1.x, which setup.py installs")
        .versions(">=1.2,<2")
        .extends("PyTorch")
        .parameter("use_pip", "bool", false, "Install with pip, not setup.py")
        .step("configure", configure_era_1);
}

}  // namespace blocksmith::pytorch
