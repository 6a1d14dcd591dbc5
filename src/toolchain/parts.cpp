#include "toolchain/parts.hpp"

#include "document/field.hpp"
#include "document/toml.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "toolchain/keys.hpp"

#include <blocksmith/version.hpp>

#include <algorithm>
#include <list>

namespace blocksmith::toolchain {
namespace {

void check_choice(const Field& field, const Strings& choices) {
    if (!contains(choices, field.text())) throw field.error("must be one of " + join(choices, ", "));
}

void check_option(const Field& option) {
    option.allow_keys(names_of(option_keys));
    for (const Field& field : option.entries()) {
        if (field.key() == "type") check_choice(field, {"bool", "text", "texts", "bool|text"});
        if (field.key() == "group") check_choice(field, {"level", "tuning", "precision", "switch"});
        if (field.key() == "language") check_choice(field, {"c", "fortran"});
        field.key() == "default" ? void(field.boolean()) : void(field.text());
    }
}

void check_library(const Field& library) {
    library.allow_keys(names_of(library_keys));
    for (const Field& field : library.entries()) {
        field.key() == "family" || field.key() == "library_software" ? void(field.text()) : void(field.texts());
    }
    for (const std::string& role : library.texts_at("links")) {
        if (role != "blas" && role != "blacs") throw library.require("links").error("may hold blas and blacs");
    }
}

void check_condition(const Field& condition) {
    condition.allow_keys(names_of(condition_keys));
    for (const Field& field : condition.entries()) field.texts();
    if (const auto version = condition.find("version")) {
        try {
            const VersionRange range(version->text());
        } catch (const std::invalid_argument& problem) {
            throw version->error(std::string("is no version range: ") + problem.what());
        }
    }
}

void check_settings(const Field& table, Keys further_keys) {
    table.allow_keys(names_of(setting_keys, further_keys));
    for (const Field& field : table.entries()) {
        const Key* key = std::find_if(std::begin(setting_keys), std::end(setting_keys),
                                      [&](const Key& each) { return each.name == field.key(); });
        const std::string_view type = key == std::end(setting_keys) ? "" : key->type;
        if (type == "text") field.text();
        if (type == "text+") field.texts();
        if (type == "bool") field.boolean();
        if (type == "library") check_library(field);
        if (type == "commands") field.allow_keys(names_of(command_keys));
        if (type != "commands" && !type.starts_with('{')) continue;
        for (const Field& entry : field.entries()) {
            field.key() == "options" ? check_option(entry) : void(entry.text());
            if (field.key() == "variables" && !is_variable_name(entry.key()))
                throw entry.error("is no variable's name");
        }
    }
}

std::vector<Field> cases_of(const Field& part) {
    const auto cases = part.find("cases");
    return cases ? cases->items() : std::vector<Field>();
}

std::vector<Field> conditions_of(const Field& item) {
    const Field when = item.require("when");
    return when.node().is_sequence() ? when.items() : std::vector{when};
}

void check_part(const Field& part) {
    check_settings(part, part_keys);
    if (const auto role = part.find("role")) check_choice(*role, {"compiler", "cuda", "mpi", "library"});
    if (!part.find("role") && !part.find("extends")) throw part.error("needs 'role' or 'extends'");
    for (const Field& item : cases_of(part)) {
        check_settings(item, case_keys);
        for (const Field& condition : conditions_of(item)) check_condition(condition);
    }
}

/// Each name's tables, the one that wins first.
using Written = std::map<std::string, std::vector<Field>, std::less<>>;

PartDefinition flatten(const Written& written, const std::string& name, std::size_t rank, std::size_t depth) {
    const Field& part = written.at(name)[rank];
    PartDefinition merged;
    if (const auto extends = part.find("extends")) {
        // A part that extends its own name builds on the one that it replaces.
        const std::size_t next = extends->text() == name ? rank + 1 : 0;
        const auto base = written.find(extends->text());
        if (base == written.end() || next == base->second.size()) throw extends->error("names no part");
        if (depth > written.size()) throw extends->error("leads back to itself");
        merged = flatten(written, base->first, next, depth + 1);
    }
    decode_into(to_value(part.node()), merged);
    for (const Field& item : cases_of(part)) {
        PartDefinition::Case& added = merged.cases.emplace_back();
        for (const Field& when : conditions_of(item)) added.when.push_back(decode<Condition>(to_value(when.node())));
        added.settings = to_value(item.node());
    }
    return merged;
}

void check_use(const std::map<std::string, PartDefinition, std::less<>>& parts, const Definition& definition,
               const Strings& names) {
    for (const std::string& name : names) {
        const auto part = parts.find(name);
        if (part == parts.end()) {
            Strings known;
            for (const auto& entry : parts) known.push_back(entry.first);
            throw Error::input("'" + definition.name + "' has the unknown part '" + name + "'", definition.position)
                .with_suggestion(did_you_mean(name, known));
        }
        if ((part->second.role == Role::compiler) != (&name == &names.front()))
            throw Error::input("'" + definition.name + "' must have one compiler, as its first part",
                               definition.position);
    }
}

}  // namespace

Parts Parts::load(const Strings& folders, const Definitions& definitions) {
    std::list<Document> documents;
    Written written;
    for (const std::string& folder : folders) {
        for (const std::string& file : glob_paths(folder, "parts/*.toml")) {
            for (const Field& part : Field(documents.emplace_back(read_toml(file))).entries()) {
                check_part(part);
                std::vector<Field>& same_name = written[part.key()];
                if (!same_name.empty() && parent_path(same_name.back().position().file) == parent_path(file))
                    throw part.error("is also defined at " + same_name.back().position().text());
                same_name.push_back(part);
            }
        }
    }
    Parts result;
    for (const auto& entry : written) result.parts_.emplace(entry.first, flatten(written, entry.first, 0, 0));
    for (const std::string& name : definitions.names()) {
        const Definition& definition = definitions.require(name);
        check_use(result.parts_, definition, definition.parts);
        for (const Definition::Variant& variant : definition.variants)
            check_use(result.parts_, definition, variant.parts);
    }
    return result;
}

const PartDefinition& Parts::get(std::string_view name) const {
    const auto found = parts_.find(name);
    if (found == parts_.end()) throw Error::input("unknown toolchain part '" + std::string(name) + "'");
    return found->second;
}

void from_value(const Value& value, ProvidedLibrary& library) {
    decode_into(value, library ? *library : library.emplace());
}

}  // namespace blocksmith::toolchain
