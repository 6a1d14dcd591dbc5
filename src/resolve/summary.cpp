#include "resolve/summary.hpp"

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

Summary::Extension name_and_version(const Value& child, const recipe::Templates& templates) {
    std::string version = recipe::expand_text(recipe::core::version(child).text_or(), templates);
    return {recipe::expand_text(recipe::core::name(child).text_or(), templates),
            version.empty() ? std::nullopt : std::optional(std::move(version))};
}

/// Within an extension or a component, %(name)s and %(version)s are its own.
void expand_children(List& items, const recipe::Templates& templates) {
    for (Value& item : items) {
        if (!has_template(item)) continue;
        const auto [name, version] = name_and_version(item, templates);
        item.set("name", name);
        if (version) item.set("version", *version);
        item = recipe::expand(item, recipe::child_templates(templates, item.as_dict()));
    }
}

void expand_parameters(Dict& parameters, const recipe::Templates& templates) {
    for (auto& [name, value] : parameters) {
        // These mean something else for each child.
        if (name == "exts_default_options" || name == "default_component_specs" || name == "exts_filter") continue;
        const bool lists_children = value.is_list() && value.truthy() && value.items()[0].is_dict();
        if (lists_children && (name == "exts_list" || name == "components")) {
            expand_children(value.as_list(), templates);
        } else if (has_template(value)) {
            value = recipe::expand(value, templates);
        }
    }
}

Strings file_names(const Value& items) {
    Strings names;
    for (const Value& item : items.items()) names.push_back(recipe::file_name_of(item));
    return names;
}

}  // namespace

Summary summary_of(Package package) {
    Summary summary{.file = package.recipe.file,
                    .module = package.module,
                    .toolchain = package.toolchain.text(),
                    .dependencies = modules_of(package.dependencies),
                    .builddependencies = modules_of(package.build_dependencies),
                    .findings = package.recipe.findings,
                    .parameters = std::move(package.recipe.parameters),
                    .variables = package.recipe.variables};
    for (const Value& extension : recipe::core::exts_list(summary.parameters).items())
        summary.extensions.push_back(name_and_version(extension, package.templates));
    expand_parameters(summary.parameters, package.templates);
    summary.easyblock = decode<std::optional<std::string>>(recipe::core::easyblock(summary.parameters));
    summary.sources = file_names(recipe::core::sources(summary.parameters));
    summary.patches = file_names(recipe::core::patches(summary.parameters));
    append(summary.findings, package.findings);
    return summary;
}

Value with_parameters(Summary summary) {
    Value value = encode(summary);
    value.set("parameters", std::move(summary.parameters));
    return value;
}

}  // namespace blocksmith::resolve
