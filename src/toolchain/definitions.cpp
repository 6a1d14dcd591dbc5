#include "toolchain/definitions.hpp"

#include "document/field.hpp"
#include "document/toml.hpp"
#include "system/files.hpp"
#include "toolchain/keys.hpp"

namespace blocksmith::toolchain {
namespace {

Strings read_parts(const Field& field) {
    const Field parts = field.require("parts");
    Strings names = parts.texts();
    if (names.empty()) throw parts.error("must name a compiler at least");
    return names;
}

Definition read_definition(const Field& field) {
    static const Strings keys = names_of(definition_keys);
    field.allow_keys(keys);
    Definition definition{.name = field.key(), .parts = read_parts(field), .position = field.position()};
    if (const auto optional = field.find("optional")) definition.optional = optional->boolean();
    if (const auto replaces = field.find("replaces_python")) definition.replaces_python = replaces->boolean();
    if (const auto subtoolchains = field.find("subtoolchains")) {
        for (const Field& item : subtoolchains->items()) definition.subtoolchains.push_back(item.texts());
    }
    if (const auto variants = field.find("variants")) {
        for (const Field& item : variants->items()) {
            item.allow_keys(names_of(variant_keys));
            definition.variants.push_back({item.require("with").text(), read_parts(item)});
        }
    }
    return definition;
}

void put_on_line(Node& node, int line) {
    node.line = node.key_line = line;
    for (Node& child : node.children) put_on_line(child, line);
}

Document document_at(const Position& position, const Dict& entries) {
    Document document{position.file, to_node(entries)};
    put_on_line(document.root, position.line);
    return document;
}

}  // namespace

Definitions Definitions::load(const Strings& folders, const std::vector<PythonToolchain>& in_python) {
    Definitions result;
    for (const std::string& folder : folders) {
        if (!is_directory(folder)) throw Error::input("the toolchain directory " + folder + " does not exist");
        for (const std::string& name : list_directory(folder)) {
            if (!ends_with(name, ".toml") || starts_with(name, ".")) continue;
            const Document document = read_toml(join_path(folder, name));
            for (const Field& field : Field(document).entries()) {
                const auto [place, added] = result.definitions_.emplace(field.key(), read_definition(field));
                const Position& first = place->second.position;
                if (!added && parent_path(first.file) == parent_path(document.file) && first.file != document.file) {
                    throw field.error("is also defined at " + first.text());
                }
            }
        }
    }
    for (const PythonToolchain& each : in_python) {
        Definition& definition = result.definitions_[each.name];
        if (!each.definition.is_none()) {
            const Document document = document_at(each.position, {{each.name, each.definition}});
            definition = read_definition(Field(document).require(each.name));
        }
        definition.findings = each.findings;
        if (!each.parts.empty()) result.python_parts_.push_back(document_at(each.position, each.parts));
    }
    for (const auto& [name, definition] : result.definitions_) {
        for (const Strings& alternatives : definition.subtoolchains) {
            for (const std::string& below : alternatives) result.require(below, definition.position);
        }
    }
    return result;
}

const Definition* Definitions::find(std::string_view name) const {
    const auto found = definitions_.find(name);
    return found == definitions_.end() ? nullptr : &found->second;
}

const Definition& Definitions::require(std::string_view name, const Position& position) const {
    if (const Definition* definition = find(name)) return *definition;
    const std::string nearest = did_you_mean(name, names());
    throw Error::input("unknown toolchain '" + std::string(name) + "'", position)
        .with_suggestion(nearest.empty() ? "define it in a directory of --toolchain-paths" : nearest);
}

Strings Definitions::names() const {
    Strings names;
    for (const auto& entry : definitions_) names.push_back(entry.first);
    return names;
}

}  // namespace blocksmith::toolchain
