#include "recipe/parameters.hpp"
#include "recipe/keys.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>
#include <unordered_map>

namespace blocksmith::recipe {
namespace {

/// What maxparallel was called before EasyBuild 5.
constexpr std::string_view former_name = "parallel";

/// Each key of a recipe is looked up several times, and this little tells the names apart well enough.
struct QuickHash {
    std::size_t operator()(std::string_view name) const noexcept {
        return name.empty() ? 0 : (name.size() * 31 + name.front()) * 31 + name[name.size() / 2];
    }
};

/// Both names of each parameter.
const Parameter* find_by_either_name(std::string_view name) {
    static const auto index = [] {
        std::unordered_map<std::string_view, const Parameter*, QuickHash> names;
        for (const Parameter& parameter : core_parameters()) {
            if (!parameter.other_name.empty()) names[parameter.other_name] = &parameter;
            names[parameter.name] = &parameter;
        }
        names[former_name] = names[core::maxparallel.name];
        return names;
    }();
    const auto found = index.find(name);
    return found == index.end() ? nullptr : found->second;
}

struct Type {
    std::string_view name;
    const char* description;
    bool (*matches)(const Value&);
};

const Value* first_item_that_is_no_text(const Value& list) {
    const auto found = std::ranges::find_if_not(list.as_list(), &Value::is_text);
    return found == list.as_list().end() ? nullptr : &*found;
}

constexpr Type types[] = {
    {"text", "text in quotes", [](const Value& value) { return value.is_text(); }},
    {"bool", "true or false", [](const Value& value) { return value.is_bool(); }},
    {"integer", "a whole number", [](const Value& value) { return value.is_integer(); }},
    {"list", "a list", [](const Value& value) { return value.is_list(); }},
    {"table", "a table", [](const Value& value) { return value.is_dict(); }},
    {"texts", "a list of texts",
     [](const Value& value) { return value.is_list() && !first_item_that_is_no_text(value); }},
    {"any", "anything", [](const Value&) { return true; }},
};

const Type* find_type(std::string_view name) {
    const Type* found = std::ranges::find(types, name, &Type::name);
    return found == std::end(types) ? nullptr : found;
}

}  // namespace

const std::vector<Parameter>& core_parameters() {
    static const std::vector<Parameter> parameters{
#define PARAMETER(name, other_name, type, fallback, help) {#name, type, parse_json(fallback), help, other_name},
#include "recipe/parameters.inc"
    };
    return parameters;
}

const Parameter* find_core_parameter(std::string_view name) {
    const Parameter* parameter = find_by_either_name(name);
    return parameter && parameter->name == name ? parameter : nullptr;
}

Strings core_parameter_names() {
    Strings names;
    for (const Parameter& parameter : core_parameters()) names.emplace_back(parameter.name);
    return names;
}

Strings other_names(std::string_view name) {
    Strings names;
    const Parameter* parameter = find_core_parameter(name);
    if (parameter && !parameter->other_name.empty()) names.emplace_back(parameter->other_name);
    if (classic_name(former_name) == name) names.emplace_back(former_name);
    return names;
}

std::string_view classic_name(std::string_view name) {
    const Parameter* parameter = find_by_either_name(name);
    return parameter ? parameter->name : name;
}

bool is_surely_parameter(std::string_view name) {
    return find_by_either_name(name) || name == core::components.name || name == core::default_component_specs.name;
}

const Value& value_or_default(const Dict& parameters, std::string_view name) {
    const Value& value = parameters[name];
    const Parameter* parameter = value.is_none() ? find_core_parameter(name) : nullptr;
    return parameter ? parameter->default_value : value;
}

bool matches_type(const Value& value, std::string_view type) {
    if (value.is_none()) return true;
    for (std::size_t start = 0; start < type.size();) {
        const std::size_t end = std::min(type.find('|', start), type.size());
        const Type* choice = find_type(type.substr(start, end - start));
        if (choice && choice->matches(value)) return true;
        start = end + 1;
    }
    return false;
}

std::optional<std::string> type_problem(const Value& value, std::string_view type) {
    if (matches_type(value, type)) return std::nullopt;
    const Strings names = split(type, '|');
    Strings wanted;
    for (const std::string& name : names) {
        const Type* choice = find_type(name);
        wanted.push_back(choice ? choice->description : name);
    }
    std::string found = describe(value.kind());
    if (value.is_list() && contains(names, "texts")) {
        found += std::string(" that holds ") + describe(first_item_that_is_no_text(value)->kind());
    }
    return "must be " + join(wanted, " or ") + ", not " + found;
}

}  // namespace blocksmith::recipe
