#include "resolve/package.hpp"

namespace blocksmith::resolve {

Strings capabilities_by_rule(const Package& package) {
    if (!package.edits.replaces_capabilities) return {};
    return recipe::core::cuda_compute_capabilities(package.recipe.parameters).texts();
}

Strings modules_of(const Dependencies& dependencies) {
    Strings modules;
    for (const Dependency& dependency : dependencies) {
        if (!dependency.filtered) modules.push_back(dependency.module);
    }
    return modules;
}

void for_each_dependency(Package& package, const std::function<void(Dependency&)>& visit) {
    if (package.toolchain_module) visit(*package.toolchain_module);
    for (Dependencies* list : {&package.components, &package.build_dependencies, &package.dependencies}) {
        for (Dependency& dependency : *list) visit(dependency);
    }
    for (Iteration& iteration : package.iterations) {
        for (Dependency& dependency : iteration.build_dependencies) visit(dependency);
    }
}

}  // namespace blocksmith::resolve
