#include "resolve/package.hpp"

namespace blocksmith::resolve {
namespace {

Value toolchain_value(const recipe::ToolchainName& toolchain) {
    return Dict{{"name", toolchain.name}, {"version", toolchain.version}, {"hidden", toolchain.hidden}};
}

recipe::ToolchainName toolchain_from(const Value& value) {
    return {value["name"].as_text(), value["version"].as_text(), value["hidden"].truthy()};
}

template <class Item>
List list_of(const std::vector<Item>& items) {
    List values;
    for (const Item& item : items) values.push_back(to_value(item));
    return values;
}

Findings findings_from(const Value& list) {
    Findings findings;
    for (const Value& item : list.items()) findings.push_back(finding_from_value(item));
    return findings;
}

Dependency dependency_from(const Value& value) {
    const Value& metadata = value["metadata"];
    return {.name = value["name"].as_text(),
            .version = value["version"].as_text(),
            .versionsuffix = value["versionsuffix"].as_text(),
            .toolchain = toolchain_from(value["toolchain"]),
            .module = value["module"].as_text(),
            .install_subdir = value["install_subdir"].as_text(),
            .file = value["file"].as_text(),
            .external = value["external"].truthy(),
            .hidden = value["hidden"].truthy(),
            .filtered = value["filtered"].truthy(),
            .metadata = {metadata["names"].texts(), metadata["versions"].texts(), metadata["prefix"].text_or()},
            .shadowed = value["shadowed"].truthy()};
}

Dependencies dependencies_from(const Value& list) {
    Dependencies dependencies;
    for (const Value& item : list.items()) dependencies.push_back(dependency_from(item));
    return dependencies;
}

}  // namespace

Strings capabilities_by_rule(const Package& package) {
    if (!package.edits["replaces_capabilities"].truthy()) return {};
    return package.recipe.parameters["cuda_compute_capabilities"].texts();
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

Value to_value(const Dependency& dependency) {
    const ExternalMetadata& metadata = dependency.metadata;
    return Dict{
        {"name", dependency.name},
        {"version", dependency.version},
        {"versionsuffix", dependency.versionsuffix},
        {"toolchain", toolchain_value(dependency.toolchain)},
        {"module", dependency.module},
        {"install_subdir", dependency.install_subdir},
        {"file", dependency.file},
        {"external", dependency.external},
        {"hidden", dependency.hidden},
        {"filtered", dependency.filtered},
        {"shadowed", dependency.shadowed},
        {"metadata", Dict{{"names", metadata.names}, {"versions", metadata.versions}, {"prefix", metadata.prefix}}}};
}

Value to_value(const Package& package) {
    List iterations;
    for (const Iteration& iteration : package.iterations) {
        iterations.emplace_back(Dict{{"build_dependencies", list_of(iteration.build_dependencies)},
                                     {"multi_count", iteration.multi_count},
                                     {"templates", iteration.templates}});
    }
    return Dict{{"file", package.recipe.file},
                {"parameters", package.recipe.parameters},
                {"recipe_findings", list_of(package.recipe.findings)},
                {"name", package.name},
                {"version", package.version},
                {"versionsuffix", package.versionsuffix},
                {"module", package.module},
                {"install_subdir", package.install_subdir},
                {"hidden", package.hidden},
                {"opened_level", package.opened_level},
                {"implied", package.implied},
                {"toolchain", toolchain_value(package.toolchain)},
                {"toolchain_module", package.toolchain_module ? to_value(*package.toolchain_module) : Value()},
                {"components", list_of(package.components)},
                {"dependencies", list_of(package.dependencies)},
                {"build_dependencies", list_of(package.build_dependencies)},
                {"iterations", std::move(iterations)},
                {"templates", package.templates},
                {"edits", package.edits},
                {"findings", list_of(package.findings)}};
}

Package package_from_value(const Value& value) {
    Package package;
    package.recipe.file = value["file"].as_text();
    package.recipe.parameters = value["parameters"].as_dict();
    package.recipe.findings = findings_from(value["recipe_findings"]);
    package.name = value["name"].as_text();
    package.version = value["version"].as_text();
    package.versionsuffix = value["versionsuffix"].as_text();
    package.module = value["module"].as_text();
    package.install_subdir = value["install_subdir"].as_text();
    package.hidden = value["hidden"].truthy();
    package.opened_level = value["opened_level"].text_or();
    package.implied = value["implied"].texts();
    package.toolchain = toolchain_from(value["toolchain"]);
    if (!value["toolchain_module"].is_none()) package.toolchain_module = dependency_from(value["toolchain_module"]);
    package.components = dependencies_from(value["components"]);
    package.dependencies = dependencies_from(value["dependencies"]);
    package.build_dependencies = dependencies_from(value["build_dependencies"]);
    for (const Value& item : value["iterations"].items()) {
        package.iterations.push_back({dependencies_from(item["build_dependencies"]),
                                      static_cast<std::size_t>(item["multi_count"].as_integer()),
                                      item["templates"].as_dict()});
    }
    package.templates = value["templates"].as_dict();
    package.edits = value["edits"];
    package.findings = findings_from(value["findings"]);
    return package;
}

}  // namespace blocksmith::resolve
