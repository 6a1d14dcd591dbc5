#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

void check(Step& step) {
    const auto target = step.dependency(step.name());
    if (step.parameter("dependencies").items().size() != 1 || !target || target->build_only) {
        return step.error("invalid-parameter",
                          "ModuleRC needs exactly one dependency: the version of " + step.name() + " to stand for",
                          "dependencies");
    }
    if (step.flag("check_version") && step.version() != "default" && !starts_with(target->version, step.version())) {
        step.error("invalid-parameter",
                   "the version " + target->version + " does not start with " + step.version() +
                       "; check_version = false allows that",
                   "version");
    }
}

void module(Step& step) {
    if (const auto target = step.dependency(step.name()))
        step.module_alias(target->module).because("the recipe's one dependency");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("ModuleRC", "Another version name for a module, such as Java/11 for Java/11.0.27")
        .parameter("check_version", "bool", true, "The dependency's version must start with this one")
        .decision("rpath_check",
                  [](Context&) {
                      return Decision{"none", ""};
                  })
        .step("check", check)
        .step("module", module)
        .skip("sanitycheck");
}
