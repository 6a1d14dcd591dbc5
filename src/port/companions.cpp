#include "port/companions.hpp"

#include "recipe/core.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <set>

namespace blocksmith::port {
namespace {

void add_file_names(const Value& value, const recipe::Templates& templates, std::set<std::string>& names) {
    if (value.is_text()) names.insert(recipe::expand_text(value.as_text(), templates));
    if (value.is_list()) {
        for (const Value& item : value.as_list()) add_file_names(item, templates, names);
    }
    if (!value.is_dict()) return;
    for (const char* key : {"name", "filename"}) add_file_names(value[key], templates, names);
}

std::set<std::string> files_named_by(const resolve::Package& package) {
    std::set<std::string> names;
    const auto add = [&](const Dict& parameters, const recipe::Templates& templates) {
        for (const char* key : {"sources", "data_sources", "source_tmpl", "patches", "postinstallpatches"})
            add_file_names(parameters[key], templates, names);
    };
    add(package.recipe.parameters, package.templates);
    for (const char* key : {"exts_list", "components"}) {
        for (const Value& child : package.recipe.parameters[key].items()) {
            if (child.is_dict() && recipe::core::version(child).is_text())
                add(child.as_dict(), recipe::child_templates(package.templates, child.as_dict()));
        }
    }
    return names;
}

}  // namespace

void add_companions(const resolve::Package& before, const resolve::Package& after, Ported& ported) {
    const std::set<std::string> old_names = files_named_by(before);
    for (const std::string& name : files_named_by(after)) {
        if (!old_names.contains(name))
            ported.notes.push_back(name +
                                   " is a new name among its files: see that it exists, and update its checksum");
        const bool stays_inside = !name.starts_with('/') && !contains(split(name, '/'), "..");
        if (stays_inside && is_file(join_path(parent_path(ported.original), name))) ported.companions.push_back(name);
    }
    // Without it, the sources would go unchecked.
    if (is_file(join_path(parent_path(ported.original), "checksums.json")))
        add_once(ported.companions, std::string("checksums.json"));
    const auto urls_of = [](const resolve::Package& package) {
        return recipe::expand(recipe::core::source_urls(package.recipe.parameters), package.templates);
    };
    if (urls_of(before) != urls_of(after))
        ported.notes.emplace_back("its source_urls have changed: see that its checksums still fit");
}

}  // namespace blocksmith::port
