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

std::vector<Field> cases_of(const Field& part) {
    const auto cases = part.find("cases");
    return cases ? cases->items() : std::vector<Field>();
}

std::vector<Field> conditions_of(const Field& item) {
    const Field when = item.require("when");
    return when.node().is_sequence() ? when.items() : std::vector{when};
}

void check_table(const Field& table, Keys keys, Keys further_keys = {});

/// `type` is that of its Key.
void check_value(const Field& field, std::string_view type) {
    if (type == "text") field.text();
    if (type == "text+") field.texts();
    if (type == "bool") field.boolean();
    if (type == "commands") check_table(field, command_keys);
    if (type == "library") check_table(field, library_keys);
    if (type == "option") check_table(field, option_keys);
    if (type.starts_with('{')) {
        for (const Field& entry : field.entries()) {
            check_value(entry, type.substr(1, type.size() - 2));
            if (field.key() == "variables" && !is_variable_name(entry.key()))
                throw entry.error("is not a valid variable name");
        }
    } else if (type.ends_with('\'')) {
        const Strings choices = split_words(replace_all(type.substr(1, type.size() - 2), "'|'", " "));
        if (!contains(choices, field.text())) throw field.error("must be one of " + join(choices, ", "));
    }
}

void check_table(const Field& table, Keys keys, Keys further_keys) {
    table.allow_keys(names_of(keys, further_keys));
    for (const Field& field : table.entries()) {
        for (const Keys some : {keys, further_keys}) {
            if (const auto key = std::ranges::find(some, field.key(), &Key::name); key != some.end())
                check_value(field, key->type);
        }
    }
    for (const std::string& role : table.texts_at("links")) {
        if (role != "blas" && role != "blacs") throw table.require("links").error("may hold blas and blacs");
    }
}

void check_part(const Field& part) {
    check_table(part, setting_keys, part_keys);
    if (!part.find("role") && !part.find("extends")) throw part.error("needs 'role' or 'extends'");
    for (const Field& item : cases_of(part)) {
        check_table(item, setting_keys, case_keys);
        for (const Field& condition : conditions_of(item)) {
            check_table(condition, condition_keys);
            try {
                const VersionRange range(condition.text_or("version"));
            } catch (const std::invalid_argument& problem) {
                throw condition.require("version").error(std::string("is not a version range: ") + problem.what());
            }
        }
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
    merged.file = part.position().file;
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
    for (const Document& document : definitions.python_parts()) {
        for (const Field& part : Field(document).entries()) {
            check_part(part);
            written[part.key()].push_back(part);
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
