#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

struct Component {
    std::string name, version;
    Dict parameters;
    BLOCKSMITH_FIELDS(required(name), version, rest(parameters))
};

void amend(Step& step) {
    step.parent();
    const auto fallback = decode<std::optional<std::string>>(step.parameter("default_easyblock"));
    const bool check_all = step.flag("sanity_check_all_components");
    const Strings checked = step.texts("sanity_check_components");
    Strings names;
    for (const Component& component : decode<std::vector<Component>>(step.raw_parameter("components"))) {
        const std::string& name = names.emplace_back(step.expand(component.name));
        step.add_component(name, step.expand(component.version), component.parameters)
            .default_easyblock(fallback)
            .sanity_check(check_all || contains(checked, name));
    }
    for (const std::string& name : checked) {
        if (!contains(names, name))
            step.error("invalid-parameter", "no component is named " + name, "sanity_check_components");
    }
}

void check(Step& step) {
    step.parent();
    if (!step.decide("takes_sources").truthy()) {
        for (const char* parameter : {"sources", "patches"}) {
            if (!step.raw_parameter(parameter).truthy()) continue;
            step.error("bundle-with-sources",
                       std::string("a bundle builds no ") + parameter + " of its own; give them to a component",
                       parameter);
        }
    }
}

// A bundle can stand for one of its dependencies.
void take_from_dependency(Step& step, const char* parameter, const char* id, std::string Dependency::*member) {
    const std::string name = step.text(parameter);
    if (name.empty()) return;
    if (const auto dependency = step.dependency(name)) {
        step.action(id).value((*dependency).*member).because(std::string(parameter) + " is " + name);
    } else {
        step.error("invalid-parameter", std::string(parameter) + " is " + name + ", which is not a dependency",
                   parameter);
    }
}

void module(Step& step) {
    step.parent();
    take_from_dependency(step, "altroot", "root", &Dependency::root);
    take_from_dependency(step, "altversion", "version", &Dependency::version);
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin
        .generic_easyblock("Bundle", "A module that loads others, or installs components and extensions in one prefix")
        .parameter("components", "list", {}, "What to build into the prefix, in order: name, version and parameters")
        .parameter("default_component_specs", "table", {}, "Parameters for every component")
        .parameter("default_easyblock", "text", {}, "For components that name none and have none of their own")
        .parameter("sanity_check_components", "texts", {}, "Components whose own sanity check runs too")
        .parameter("sanity_check_all_components", "bool", false, "Run the sanity check of every component")
        .parameter("altroot", "text", {}, "The dependency whose directory becomes this module's EBROOT variable")
        .parameter("altversion", "text", {}, "The dependency whose version becomes this module's EBVERSION variable")
        .decision("takes_sources",
                  [](Context&) {
                      return Decision{false, ""};
                  })
        .step("amend", amend)
        .step("check", check)
        .step("module", module)
        .skip("sanitycheck");
}
