#include "recipe/parameters.hpp"
#include "recipe/keys.hpp"

#include <blocksmith/json.hpp>

#include <unordered_map>

namespace blocksmith::recipe {
namespace {

struct Row {
    std::string_view name;
    std::string_view alternative;
    std::string_view type;
    std::string_view default_json;
    std::string_view help;
};

constexpr Row rows[] = {
#define PARAMETER(name, ...) {#name, __VA_ARGS__},
#include "recipe/parameters.inc"
};

/// What maxparallel was called before EasyBuild 5.
constexpr std::string_view former_name = "parallel";

/// Both names of each parameter.
const Parameter* find_by_either_name(std::string_view name) {
    static const auto index = [] {
        std::unordered_map<std::string_view, const Parameter*> names;
        const Parameter* parameter = core_parameters().data();
        for (const Row& row : rows) {
            if (!row.alternative.empty()) names[row.alternative] = parameter;
            names[row.name] = parameter++;
        }
        names[former_name] = names[core::maxparallel.name];
        return names;
    }();
    const auto found = index.find(name);
    return found == index.end() ? nullptr : found->second;
}

}  // namespace

const std::vector<Parameter>& core_parameters() {
    static const auto parameters = [] {
        std::vector<Parameter> all;
        for (const Row& row : rows) all.push_back({row.name, row.type, parse_json(row.default_json), row.help});
        return all;
    }();
    return parameters;
}

const Parameter* find_core_parameter(std::string_view name) {
    const Parameter* parameter = find_by_either_name(name);
    return parameter && parameter->name == name ? parameter : nullptr;
}

Strings core_parameter_names() {
    Strings names;
    for (const Row& row : rows) names.emplace_back(row.name);
    return names;
}

Strings other_names(std::string_view name) {
    Strings names;
    for (const Row& row : rows) {
        if (row.name == name && !row.alternative.empty()) names.emplace_back(row.alternative);
    }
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

}  // namespace blocksmith::recipe
