#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

void announce_external_modules(Step& step) {
    step.parent();
    if (!step.flag("set_env_external_modules")) return;
    for (const Dependency& dependency : step.dependencies()) {
        if (dependency.build_only) continue;
        for (const auto& [name, value] : dependency.external_variables)
            step.module_variable(name, value).because("the metadata of " + dependency.module);
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("Toolchain", "A module that loads a compiler and the libraries that go with it")
        .extends("Bundle")
        .parameter("set_env_external_modules", "bool", false,
                   "Set EBROOT and EBVERSION variables for external modules, from their metadata")
        .step("module", announce_external_modules);
}
