#include "settings/settings.hpp"

#include "settings/forms.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <blocksmith/fields.hpp>

#include <algorithm>

namespace blocksmith {
namespace {

using Kind = SettingSpec::Kind;

Strings split_list(std::string_view text) {
    Strings items;
    for (const std::string& item : split(text, ',')) {
        if (!trim(item).empty()) items.emplace_back(trim(item));
    }
    return items;
}

// Empty entries stay, since one stands for the default in robot-paths.
Strings split_paths(std::string_view text) {
    Strings paths = split(replace_all(text, ",", ":"), ':');
    for (std::string& path : paths) path = std::string(trim(path));
    return paths;
}

/// What workers get, and what a Slurm job's order keeps.
struct StoredSettings {
    std::string home;
    Dict values;
    Dict origins;
    Strings robot_arguments;
    BLOCKSMITH_FIELDS(home, required(values), required(origins), robot_arguments)
};

// An escape in a file can write one, and the system would take the text to end there.
void refuse_zero_byte(std::string_view name, std::string_view text, const std::string& origin) {
    if (text.find('\0') != std::string_view::npos)
        throw Error::input("--" + std::string(name) + " contains a zero byte (from the " + origin + ")");
}

std::string under(const std::string& folder, const std::string& subdir) {
    return absolute_path(join_path(folder, subdir));
}

}  // namespace

std::optional<bool> parse_flag(std::string_view text) {
    if (text.empty() || contains(Strings{"false", "no", "off", "0"}, to_lower(text))) return false;
    if (contains(Strings{"true", "yes", "on", "1"}, to_lower(text))) return true;
    return std::nullopt;
}

Settings::Settings(std::string home) : home_(std::move(home)) {
    entries_.reserve(setting_specs().size());
    for (const SettingSpec& spec : setting_specs()) entries_.push_back({default_of(spec)});
}

Value Settings::default_of(const SettingSpec& spec) const {
    return *spec.fallback || spec.kind == Kind::flag ? parse(spec, spec.fallback, "") : Value();
}

void from_value(const Value& value, Settings& settings) {
    auto stored = decode<StoredSettings>(value);
    settings = Settings(std::move(stored.home));
    for (auto& [name, held] : stored.values) {
        if (const SettingSpec* spec = find_setting(name))
            settings.entries_[spec->index] = {std::move(held), stored.origins[name].text_or("default")};
    }
    settings.robot_arguments_ = std::move(stored.robot_arguments);
}

Value to_value(const Settings& settings) {
    StoredSettings stored{settings.home_, {}, {}, settings.robot_arguments_};
    for (const SettingSpec& spec : setting_specs()) {
        stored.values.append(spec.name, settings.value(spec));
        if (!settings.is_default(spec)) stored.origins.append(spec.name, settings.origin(spec));
    }
    return encode(stored);
}

std::string Settings::full_path(std::string_view text) const {
    const bool from_home = !home_.empty() && (text == "~" || text.starts_with("~/"));
    return absolute_path(from_home ? home_ + std::string(text.substr(1)) : std::string(text));
}

Value Settings::parse(const SettingSpec& spec, std::string_view text, const std::string& origin) const {
    const auto wrong = [&](const std::string& expected) {
        return Error::input("--" + spec.name + " must be " + expected + ", not '" + std::string(text) + "' (from the " +
                            origin + ")");
    };
    switch (spec.kind) {
        case Kind::flag:
            if (const auto flag = parse_flag(text)) return *flag;
            throw wrong("true or false");
        case Kind::count:
            if (const auto number = parse_integer(text); number > 0 && number <= 1'000'000'000) return *number;
            throw wrong("a whole number from 1");
        case Kind::path:
            if (text.empty()) throw wrong("a path");
            return full_path(text);
        case Kind::paths: return split_paths(text);
        case Kind::list: return split_list(text);
        case Kind::repeated: return Strings{std::string(text)};
        case Kind::text: break;
    }
    if (const std::string expected = unmet_form(spec, text); !expected.empty())
        throw wrong(expected).with_suggestion(did_you_mean(text, choices_of(spec)));
    return text;
}

void Settings::assign(SettingKey key, std::string_view text, const std::string& origin) {
    refuse_zero_byte(key->name, text, origin);
    if (key == setting::robot && parse_flag(text) != true) {
        if (this->origin(key) != origin) robot_arguments_.clear();
        if (!parse_flag(text)) {
            for (const std::string& path : split_paths(text)) {
                if (!path.empty()) robot_arguments_.push_back(full_path(path));
            }
            text = "true";
        }
    }
    Value value = parse(setting_specs()[key.index], text, origin);
    if (value.is_list()) return assign_items(key, value.texts(), origin);
    entries_[key.index] = {std::move(value), origin};
}

void Settings::assign_items(SettingKey key, const Strings& items, const std::string& origin) {
    Strings all = !is_default(key) && this->origin(key) == origin ? value(key).texts() : Strings();
    for (const std::string& item : items) {
        refuse_zero_byte(key->name, item, origin);
        if (!item.empty()) all.push_back(key->kind == Kind::paths ? full_path(item) : item);
        if (!item.empty() || key != setting::robot_paths) continue;
        for (const std::string& path : (*this)[setting::default_robot_paths]) add_once(all, path);
    }
    entries_[key.index] = {all, origin};
}

void Settings::prepend_robot_paths(const Strings& paths) {
    robot_arguments_.insert(robot_arguments_.begin(), paths.begin(), paths.end());
}

void Settings::reset(SettingKey key) {
    entries_[key.index] = {default_of(setting_specs()[key.index])};
    if (key == setting::robot) robot_arguments_.clear();
}

void Settings::reset_all(Trait traits) {
    for (const SettingKey key : settings_with(traits)) reset(key);
}

bool Settings::has_any(Trait traits) const {
    return std::ranges::any_of(setting_specs(), [&](const SettingSpec& spec) { return spec.is(traits) && has(spec); });
}

void Settings::install_into(const std::string& folder, const std::string& origin) {
    assign(setting::installpath, folder, origin);
    reset(setting::installpath_software);
    reset(setting::installpath_modules);
}

std::string Settings::install_path() const {
    return value(setting::installpath).text_or((*this)[setting::prefix]);
}
std::string Settings::software_path() const {
    return value(setting::installpath_software).text_or(under(install_path(), (*this)[setting::subdir_software]));
}
std::string Settings::modules_path() const {
    return value(setting::installpath_modules).text_or(under(install_path(), (*this)[setting::subdir_modules]));
}
std::string Settings::all_modules_path() const {
    return under(modules_path(), (*this)[setting::suffix_modules_path]);
}
std::string Settings::build_path() const {
    return value(setting::buildpath).text_or(join_path((*this)[setting::prefix], "build"));
}

Strings Settings::source_paths() const {
    if (has(setting::sourcepath)) return (*this)[setting::sourcepath];
    return {join_path((*this)[setting::prefix], "sources")};
}

Strings Settings::robot_paths() const {
    Strings paths = robot_arguments_;
    append(paths, (*this)[setting::robot_paths]);
    return paths;
}

std::vector<SettingKey> differences(const Settings& left, const Settings& right) {
    std::vector<SettingKey> keys;
    for (const SettingKey key : setting_specs()) {
        if (key == setting::robot_paths ? left.robot_paths() != right.robot_paths()
                                        : left.value(key) != right.value(key))
            keys.push_back(key);
    }
    return keys;
}

}  // namespace blocksmith
