#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>

using namespace blocksmith;

namespace {

void configure_with_python(Step& step) {
    step.run(join_words({step.text("preconfigopts"), python_program(step), step.text("configopts")})).id("configure");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin
        .generic_easyblock("ConfigureMakePythonPackage",
                           "python CONFIGOPTS, make, make install, and the tests and checks of a Python package")
        .extends("ConfigureMake")
        .extends("PythonPackage")
        .step("configure", configure_with_python)
        .step("test", [](Step& step) { step.parent_step("PythonPackage", "test"); });
}
