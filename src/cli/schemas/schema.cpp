#include "cli/schemas/schema.hpp"

#include "system/error.hpp"

namespace blocksmith::cli {
namespace {

constexpr std::string_view definitions = "#/definitions/";

/// Split at each | outside brackets and quotes.
Strings alternatives_in(std::string_view type) {
    Strings parts(1);
    int depth = 0;
    bool is_quoted = false;
    for (const char letter : type) {
        if (letter == '\'') is_quoted = !is_quoted;
        depth += letter == '[' || letter == '{' ? 1 : letter == ']' || letter == '}' ? -1 : 0;
        letter == '|' && depth == 0 && !is_quoted ? void(parts.emplace_back()) : parts.back().push_back(letter);
    }
    return parts;
}

void check_references(const Value& part, const Dict& defined) {
    if (part.is_list()) {
        for (const Value& item : part.items()) check_references(item, defined);
    }
    if (!part.is_dict()) return;
    for (const auto& [key, value] : part.entries()) {
        if (key == "$ref" && !defined.contains(value.as_text().substr(definitions.size())))
            throw Error::failure("a schema lacks " + value.as_text());
        check_references(value, defined);
    }
}

}  // namespace

Value Schema::single(std::string_view type) const {
    static const Dict plain{{"text", "string"},   {"bool", "boolean"}, {"integer", "integer"},
                            {"number", "number"}, {"list", "array"},   {"table", "object"}};
    const std::string_view within = type.size() < 2 ? "" : type.substr(1, type.size() - 2);
    if (const Value* name = plain.find(type)) return Dict{{"type", *name}};
    if (type == "any") return Dict();
    if (type == "texts") return single("[text]");
    if (type == "count") return Dict{{"type", "integer"}, {"minimum", 1}};
    if (type.starts_with('\'')) return Dict{{"const", within}};
    if (type.starts_with('[')) return Dict{{"type", "array"}, {"items", inner(within)}};
    if (type.starts_with('{')) return Dict{{"type", "object"}, {"additionalProperties", inner(within)}};
    return Dict{{"$ref", std::string(definitions).append(type)}};
}

Value Schema::of(std::string_view type) const {
    List shapes;
    for (std::string& each : alternatives_in(type)) {
        const bool may_be_list = each.ends_with('+');
        if (may_be_list) each.pop_back();
        shapes.push_back(single(each));
        if (may_be_list) shapes.push_back(single("[" + each + "]"));
    }
    return shapes.size() == 1 ? shapes.front() : Dict{{"anyOf", shapes}};
}

Value Schema::inner(std::string_view type) const {
    return of(anywhere_.empty() ? std::string(type) : std::string(type) + "|" + anywhere_);
}

Value Schema::property(std::string_view type, std::string_view help) const {
    const Value shape = inner(type);
    Dict described{{"description", help}};
    // Whatever stands beside a reference is ignored.
    described.update(shape["$ref"].is_none() ? shape.as_dict() : Dict{{"allOf", List{shape}}});
    return described;
}

Value Schema::table(Keys keys, Keys further) const {
    Dict properties;
    Strings required;
    for (const Keys some : {keys, further}) {
        for (const Key& key : some) {
            properties.set(key.name, property(key.type, key.help));
            if (key.required) required.emplace_back(key.name);
        }
    }
    return closed_table(std::move(properties), required);
}

Value closed_table(Dict properties, const Strings& required) {
    Dict shape{{"type", "object"}, {"properties", std::move(properties)}, {"additionalProperties", false}};
    if (!required.empty()) shape.set("required", required);
    return shape;
}

Value Schema::finish(const std::string& title, const Value& root) const {
    Dict whole{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", title}};
    whole.update(root.as_dict());
    if (!definitions_.empty()) whole.set("definitions", definitions_);
    check_references(whole, definitions_);
    return whole;
}

}  // namespace blocksmith::cli
