#pragma once

#include "recipe/core.hpp"

#include <optional>

namespace blocksmith::recipe {

/// A parameter that every recipe may set, whatever its easyblock.
struct Parameter {
    std::string_view name;
    std::string_view type;  ///< see matches_type
    Value default_value;
    std::string_view help;
    std::string_view other_name;  ///< "configure_opts" for "configopts"; may be empty
};

/// Sorted by name.
const std::vector<Parameter>& core_parameters();
/// By its classic name; null if it is not a core parameter.
const Parameter* find_core_parameter(std::string_view name);
Strings core_parameter_names();
/// "configopts" for "configure_opts"; any other name as it is.
std::string_view classic_name(std::string_view name);
/// Under either name. Bundles are read before their easyblock is known, so their two count although they are not core.
bool is_surely_parameter(std::string_view name);
/// The recipe's value, or else the core default, or else none.
const Value& value_or_default(const Dict& parameters, std::string_view name);

/// A type is one or more of text, bool, integer, list, table, texts (a list of text) and any, joined by "|".
/// None matches every type: it stands for "not set".
bool matches_type(const Value& value, std::string_view type);
/// "must be text or a list of texts, not a whole number"; nothing if the value matches.
std::optional<std::string> type_problem(const Value& value, std::string_view type);

}  // namespace blocksmith::recipe
