#include "settings/overrides.hpp"

namespace blocksmith {

Strings differing_settings(const Settings& left, const Settings& right) {
    Strings names;
    for (const SettingSpec& spec : setting_specs()) {
        const std::string name = spec.name;
        if (name == "robot-paths" ? left.robot_paths() != right.robot_paths() : left.value(spec) != right.value(spec))
            names.push_back(name);
    }
    return names;
}

Strings settings_in_group(std::string_view group) {
    Strings names;
    for (const SettingSpec& spec : setting_specs()) {
        if (spec.group == group) names.emplace_back(spec.name);
    }
    return names;
}

}  // namespace blocksmith
