#include "settings/settings.hpp"

#include "settings/forms.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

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

const SettingSpec& spec_of(std::string_view name, const std::string& origin) {
    if (const SettingSpec* spec = find_setting(name)) return *spec;
    throw Error::input("unknown setting '" + std::string(name) + "' (from the " + origin + ")")
        .with_suggestion(did_you_mean(name, setting_names()));
}

// An escape in a file can write one, and the system would take the text to end there.
void refuse_zero_byte(std::string_view name, std::string_view text, const std::string& origin) {
    if (text.find('\0') != std::string_view::npos)
        throw Error::input("--" + std::string(name) + " holds a zero byte (from the " + origin + ")");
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

Strings setting_names() {
    Strings names;
    for (const SettingSpec& spec : setting_specs()) names.emplace_back(spec.name);
    return names;
}

Settings::Settings(std::string home) : home_(std::move(home)) {
    for (const SettingSpec& spec : setting_specs()) values_.append(spec.name, default_of(spec));
}

Value Settings::default_of(const SettingSpec& spec) const {
    return *spec.fallback || spec.kind == Kind::flag ? parse(spec, spec.fallback, "") : Value();
}

Settings Settings::from_value(const Value& value) {
    Settings settings(value["home"].text_or());
    settings.values_ = value["values"].as_dict();
    settings.origins_ = value["origins"].as_dict();
    settings.robot_arguments_ = value["robot_arguments"].texts();
    return settings;
}

Value Settings::to_value() const {
    return Dict{{"home", home_}, {"values", values_}, {"origins", origins_}, {"robot_arguments", robot_arguments_}};
}

std::string Settings::full_path(std::string_view text) const {
    const bool from_home = !home_.empty() && (text == "~" || text.starts_with("~/"));
    return absolute_path(from_home ? home_ + std::string(text.substr(1)) : std::string(text));
}

Value Settings::parse(const SettingSpec& spec, std::string_view text, const std::string& origin) const {
    const auto wrong = [&](const std::string& expected) {
        return Error::input("--" + std::string(spec.name) + " must be " + expected + ", not '" + std::string(text) +
                            "' (from the " + origin + ")");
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
    if (const std::string expected = unmet_form(spec.name, text); !expected.empty())
        throw wrong(expected).with_suggestion(did_you_mean(text, choices_of(spec.name)));
    return text;
}

void Settings::assign(std::string_view name, std::string_view text, const std::string& origin) {
    const SettingSpec& spec = spec_of(name, origin);
    refuse_zero_byte(name, text, origin);
    if (name == "robot" && parse_flag(text) != true) {
        if (origins_[name] != origin) robot_arguments_.clear();
        if (!parse_flag(text)) {
            for (const std::string& path : split_paths(text)) {
                if (!path.empty()) robot_arguments_.push_back(full_path(path));
            }
            text = "true";
        }
    }
    Value value = parse(spec, text, origin);
    if (value.is_list()) return assign_items(name, value.texts(), origin);
    values_.set(name, std::move(value));
    origins_.set(name, origin);
}

void Settings::assign_items(std::string_view name, const Strings& items, const std::string& origin) {
    const bool are_paths = spec_of(name, origin).kind == Kind::paths;
    Strings all = origins_[name] == origin ? list(name) : Strings();
    for (const std::string& item : items) {
        refuse_zero_byte(name, item, origin);
        if (!item.empty()) all.push_back(are_paths ? full_path(item) : item);
        if (!item.empty() || name != "robot-paths") continue;
        for (const std::string& path : list("default-robot-paths")) {
            if (!contains(all, path)) all.push_back(path);
        }
    }
    values_.set(name, all);
    origins_.set(name, origin);
}

void Settings::reset(std::string_view name) {
    values_.set(name, default_of(spec_of(name, "program")));
    origins_.erase(name);
    if (name == "robot") robot_arguments_.clear();
}

void Settings::install_into(const std::string& folder, const std::string& origin) {
    assign("installpath", folder, origin);
    reset("installpath-software");
    reset("installpath-modules");
}

const Value& Settings::get(std::string_view name) const {
    if (const Value* value = values_.find(name)) return *value;
    throw Error::failure("there is no setting '" + std::string(name) + "'");
}

std::string Settings::origin(std::string_view name) const {
    return origins_[name].text_or("default");
}

std::string Settings::install_path() const {
    return get("installpath").text_or(text("prefix"));
}
std::string Settings::software_path() const {
    return get("installpath-software").text_or(under(install_path(), text("subdir-software")));
}
std::string Settings::modules_path() const {
    return get("installpath-modules").text_or(under(install_path(), text("subdir-modules")));
}
std::string Settings::all_modules_path() const {
    return under(modules_path(), text("suffix-modules-path"));
}
std::string Settings::build_path() const {
    return get("buildpath").text_or(join_path(text("prefix"), "build"));
}

Strings Settings::source_paths() const {
    return flag("sourcepath") ? list("sourcepath") : Strings{join_path(text("prefix"), "sources")};
}

Strings Settings::robot_paths() const {
    Strings paths = robot_arguments_;
    for (std::string& path : list("robot-paths")) paths.push_back(std::move(path));
    return paths;
}

}  // namespace blocksmith
