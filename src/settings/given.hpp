#pragma once

#include "settings/settings.hpp"
#include "system/errors.hpp"

namespace blocksmith {

/// A value for a setting as somebody gave it, before it is understood.
struct GivenSetting {
    std::string name;
    Value value;         ///< text as it would be typed, or a list of items
    std::string origin;  ///< "command line", "variable NAME" or "file PATH:LINE"
    Position position;   ///< in a file
};
using GivenSettings = std::vector<GivenSetting>;

GivenSetting given_in_file(std::string name, Value value, const Position& position);
/// " (from the variable X)"; nothing for a file, whose place goes before a message.
std::string origin_remark(const GivenSetting& given);
/// Settings::assign, with the place in its errors.
void assign_given(Settings& settings, const GivenSetting& given);

/// Reads a settings file of ours. Its relative paths start at its folder. Wrong settings go to `errors`.
GivenSettings read_settings_file(const std::string& file, Errors& errors);
/// PREFIX_ROBOT_PATHS=x as robot-paths, for each variable with that prefix.
GivenSettings given_in_variables(const Environment& environment, std::string_view prefix);
/// "did you mean 'PREFIX_NAME'?" for a variable, and the same with the plain name elsewhere. Empty if none is near.
std::string nearest_spelling(const GivenSetting& given, const Strings& names);

}  // namespace blocksmith
