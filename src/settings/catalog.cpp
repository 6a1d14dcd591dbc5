#include "settings/catalog.hpp"

#include "system/error.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith {

std::span<const SettingSpec> setting_specs() {
    static const std::vector<SettingSpec> specs = [] {
        using enum Trait;
        std::vector<SettingSpec> all;
        const char* heading = "";
        const auto add = [&](std::string key, SettingSpec::Kind kind, const char* fallback, Trait traits,
                             const char* help, char letter = 0) {
            std::ranges::replace(key, '_', '-');
            all.push_back({{all.size()}, std::move(key), kind, fallback, heading, traits, help, letter});
        };
#define HEADING(text) heading = text;
#define SETTING(kind, key, ...) add(#key, SettingSpec::Kind::kind, __VA_ARGS__);
#include "settings/catalog.inc"
        return all;
    }();
    return specs;
}

const SettingSpec* SettingKey::operator->() const {
    return &setting_specs()[index];
}

std::vector<SettingKey> settings_with(Trait traits) {
    std::vector<SettingKey> keys;
    for (const SettingSpec& spec : setting_specs()) {
        if (spec.is(traits)) keys.push_back(spec);
    }
    return keys;
}

const SettingSpec* find_setting(std::string_view name) {
    const auto specs = setting_specs();
    const auto found = std::ranges::find(specs, name, &SettingSpec::name);
    return found == specs.end() ? nullptr : &*found;
}

const SettingSpec& setting_named(std::string_view name, std::string_view origin) {
    if (const SettingSpec* spec = find_setting(name)) return *spec;
    const std::string remark = origin.empty() ? "" : " (from the " + std::string(origin) + ")";
    throw Error::input("unknown setting '" + std::string(name) + "'" + remark)
        .with_suggestion(did_you_mean(name, setting_names()));
}

Strings setting_names() {
    Strings names;
    for (const SettingSpec& spec : setting_specs()) names.push_back(spec.name);
    return names;
}

}  // namespace blocksmith
