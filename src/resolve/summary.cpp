#include "resolve/summary.hpp"

#include "recipe/children.hpp"
#include "recipe/sources.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::resolve {
namespace {

bool has_template(const Value& value) {
    if (value.is_list()) return std::ranges::any_of(value.items(), has_template);
    const auto in_entry = [](const Entry& entry) { return contains(entry.key, "%(") || has_template(entry.value); };
    if (value.is_dict()) return std::ranges::any_of(value.entries(), in_entry);
    return value.is_text() && contains(value.as_text(), "%(");
}

/// Within an extension or a component, %(name)s and %(version)s are its own.
List expand_children(const List& items, const std::vector<recipe::Child>& children,
                     const recipe::Templates& templates) {
    List expanded = items;
    for (std::size_t index = 0; index < items.size(); ++index) {
        if (!has_template(items[index])) continue;
        const recipe::Child& child = children.at(index);
        Dict& own = expanded[index].as_dict();
        own.set("name", child.name);
        if (!child.version.empty()) own.set("version", child.version);
        expanded[index] = recipe::expand(expanded[index], recipe::child_templates(templates, own));
    }
    return expanded;
}

Dict expand_parameters(const Package& package, const std::vector<recipe::Child>& extensions) {
    const Dict& parameters = package.recipe.parameters;
    Dict expanded;
    for (const auto& [name, value] : parameters) {
        if (name == "exts_list" && value.is_list()) {
            expanded.append(name, expand_children(value.as_list(), extensions, package.templates));
        } else if (name == "components" && value.is_list() && !value.items().empty() && value.items()[0].is_dict()) {
            const std::vector<recipe::Child> components = recipe::components_of(parameters, package.templates);
            expanded.append(name, expand_children(value.as_list(), components, package.templates));
        } else if (name == "exts_default_options" || name == "default_component_specs" || name == "exts_filter") {
            expanded.append(name, value);  // they mean something else for each child
        } else {
            expanded.append(name, recipe::expand(value, package.templates));
        }
    }
    return expanded;
}

Strings file_names(const Value& items) {
    Strings names;
    for (const Value& item : items.items()) names.push_back(recipe::file_name_of(item));
    return names;
}

}  // namespace

Summary summary_of(const Package& package) {
    const std::vector<recipe::Child> children = recipe::extensions_of(package.recipe.parameters, package.templates);
    Summary summary{.file = package.recipe.file,
                    .module = package.module,
                    .toolchain = package.toolchain.text(),
                    .dependencies = modules_of(package.dependencies),
                    .builddependencies = modules_of(package.build_dependencies),
                    .findings = package.recipe.findings,
                    .parameters = expand_parameters(package, children),
                    .variables = package.recipe.variables};
    summary.easyblock = decode<std::optional<std::string>>(recipe::core::easyblock(summary.parameters));
    summary.sources = file_names(recipe::core::sources(summary.parameters));
    summary.patches = file_names(recipe::core::patches(summary.parameters));
    for (const recipe::Child& child : children)
        summary.extensions.push_back({child.name, child.version.empty() ? std::nullopt : std::optional(child.version)});
    append(summary.findings, package.findings);
    return summary;
}

Value with_parameters(Summary summary) {
    Value value = encode(summary);
    value.set("parameters", std::move(summary.parameters));
    return value;
}

}  // namespace blocksmith::resolve
