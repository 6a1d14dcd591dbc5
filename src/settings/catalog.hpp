#pragma once

#include <span>
#include <string_view>

namespace blocksmith {

/// A setting is an option that every command takes. Where EasyBuild has the same one, it has EasyBuild's name.
struct SettingSpec {
    enum class Kind {
        flag,  ///< --name, --disable-name
        text,
        count,     ///< a whole number from 1
        path,      ///< made absolute
        list,      ///< comma-separated; may be repeated
        repeated,  ///< like a list, but commas are text
        paths,     ///< separated by colons or commas, made absolute; may be repeated
    };

    const char* name;
    Kind kind;
    const char* fallback;  ///< as it would be typed
    const char* group;
    const char* help;
    char letter = 0;
};

std::span<const SettingSpec> setting_specs();
const SettingSpec* find_setting(std::string_view name);

}  // namespace blocksmith
