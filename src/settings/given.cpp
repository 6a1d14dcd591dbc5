#include "settings/given.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith {

constexpr std::string_view variable_origin = "variable ";

GivenSetting given_in_file(std::string name, Value value, const Position& position) {
    return {std::move(name), std::move(value), "file " + Position{position.file, position.line}.text(), position};
}

std::string origin_remark(const GivenSetting& given) {
    return given.position.file.empty() ? " (from the " + given.origin + ")" : "";
}

void assign_given(Settings& settings, const GivenSetting& given) {
    try {
        const SettingKey key = setting_named(given.name, given.origin);
        if (given.value.is_list()) return settings.assign_items(key, given.value.texts(), given.origin);
        settings.assign(key, given.value.as_text(), given.origin);
    } catch (Error& error) {
        error.message = replace_all(error.message, " (from the " + given.origin + ")", origin_remark(given));
        error.position = given.position;
        throw;
    }
}

GivenSettings given_in_variables(const Environment& environment, std::string_view prefix) {
    GivenSettings given;
    for (const auto& [variable, value] : environment) {
        if (!variable.starts_with(prefix)) continue;
        const std::string name = replace_all(to_lower(variable.substr(prefix.size())), "_", "-");
        given.push_back({name, value, std::string(variable_origin) + variable});
    }
    return given;
}

std::string nearest_spelling(const GivenSetting& given, const Strings& names) {
    const Strings nearest = nearest_names(given.name, names, 1);
    if (nearest.empty()) return "";
    std::string spelling = nearest.front();
    if (given.origin.starts_with(variable_origin)) {
        const std::string variable = given.origin.substr(variable_origin.size());
        spelling = variable.substr(0, variable.find('_') + 1) + replace_all(to_upper(spelling), "-", "_");
    }
    return "did you mean '" + (given.origin == "command line" ? "--" + spelling : spelling) + "'?";
}

}  // namespace blocksmith
