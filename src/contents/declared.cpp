#include "contents/declared.hpp"

#include "recipe/children.hpp"
#include "recipe/core.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::contents {
namespace {

namespace core = recipe::core;

// A Go program is not here, since only its files have the path of its module.
Ecosystem ecosystem_of(const std::string& easyblock) {
    if (easyblock.ends_with("PythonPackage") || easyblock.ends_with("PythonBundle")) return Ecosystem::python;
    if (easyblock == "RPackage") return Ecosystem::r;
    return easyblock == "Cargo" ? Ecosystem::rust : Ecosystem::none;
}

Ecosystem ecosystem_of_extensions(const Dict& parameters, const std::string& easyblock) {
    if (const Strings named = core::exts_defaultclass(parameters).texts(); !named.empty())
        return ecosystem_of(named.back());
    if (easyblock == "EB_Python" || easyblock == "Cargo") return Ecosystem::python;
    return easyblock == "EB_R" ? Ecosystem::r : ecosystem_of(easyblock);
}

std::vector<Package> packages_of(const std::vector<recipe::Child>& children, const Value& defaults, Ecosystem usual) {
    std::vector<Package> packages;
    for (const recipe::Child& child : children) {
        if (child.version.empty()) continue;
        const std::string easyblock = core::easyblock(child.options).text_or(core::easyblock(defaults).text_or());
        // One that is made for a single package, such as EB_numpy, installs it as its neighbours are installed.
        const bool is_generic = !easyblock.empty() && !easyblock.starts_with("EB_");
        packages.push_back({is_generic ? ecosystem_of(easyblock) : usual, child.name, child.version});
    }
    return packages;
}

void add_crates(const Dict& parameters, const recipe::Templates& templates, std::vector<Package>& crates) {
    for (const Value& item : recipe::core::crates(parameters).items()) {
        const Strings fields = recipe::expand(item, templates).texts();
        if (fields.size() >= 2)
            crates.push_back({fields.size() == 2 ? Ecosystem::rust : Ecosystem::none, fields[0], fields[1]});
    }
}

}  // namespace

Declared declared_in(const Dict& parameters) {
    const std::string name = core::name(parameters).text_or();
    const std::string easyblock = core::easyblock(parameters).text_or("EB_" + name);
    const recipe::Templates templates = recipe::templates_of(parameters, {});
    const std::vector<recipe::Child> components = recipe::components_of(parameters, templates);
    const bool is_bundle =
        easyblock.ends_with("Bundle") || contains(Strings{"Toolchain", "ModuleRC", "BuildEnv"}, easyblock);
    Declared declared{
        .own = {is_bundle ? Ecosystem::none : ecosystem_of(easyblock), name, core::version(parameters).text_or()},
        .is_only_bundle = is_bundle,
        .components = packages_of(components, core::default_component_specs(parameters), Ecosystem::none),
        .extensions = packages_of(recipe::extensions_of(parameters, templates), core::exts_default_options(parameters),
                                  ecosystem_of_extensions(parameters, easyblock))};
    add_crates(parameters, templates, declared.crates);
    for (const recipe::Child& component : components) add_crates(component.options, templates, declared.crates);
    declared.has_unlisted_crates = easyblock.starts_with("Cargo") && declared.crates.empty();
    return declared;
}

}  // namespace blocksmith::contents
