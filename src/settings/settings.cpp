#include "settings/settings.hpp"

#include "system/error.hpp"
#include "system/files.hpp"

namespace blocksmith {
namespace {

using Kind = SettingSpec::Kind;

std::optional<bool> parse_flag(std::string_view text) {
    if (contains(Strings{"true", "yes", "on", "1"}, to_lower(text))) return true;
    if (contains(Strings{"false", "no", "off", "0", ""}, to_lower(text))) return false;
    return std::nullopt;
}

Strings split_list(std::string_view text) {
    Strings items;
    for (const std::string& item : split(text, ',')) {
        if (!trim(item).empty()) items.emplace_back(trim(item));
    }
    return items;
}

Strings split_paths(std::string_view text) {
    return split_list(replace_all(text, ":", ","));
}

}  // namespace

Settings::Settings(std::string home) : home_(std::move(home)) {
    for (const SettingSpec& spec : setting_specs()) {
        values_.append(spec.name, *spec.fallback || spec.kind == Kind::flag ? parse(spec, spec.fallback, "") : Value());
    }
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
        case Kind::paths: {
            Strings paths = split_paths(text);
            for (std::string& path : paths) path = full_path(path);
            return paths;
        }
        case Kind::list: return split_list(text);
        case Kind::repeated: return Strings{std::string(text)};
        case Kind::text: break;
    }
    return text;
}

void Settings::assign(std::string_view name, std::string_view text, const std::string& origin) {
    const SettingSpec* spec = find_setting(name);
    if (!spec) {
        throw Error::input("unknown setting '" + std::string(name) + "' (from the " + origin + ")")
            .with_suggestion(did_you_mean(name, values_.keys()));
    }
    if (name == "robot" && !parse_flag(text)) {
        for (const std::string& path : split_paths(text)) robot_arguments_.push_back(full_path(path));
        text = "true";
    }
    Value value = parse(*spec, text, origin);
    if (value.is_list() && origins_[name] == origin) {
        const List& earlier = values_[name].items();
        value.as_list().insert(value.as_list().begin(), earlier.begin(), earlier.end());
    }
    values_.set(name, std::move(value));
    origins_.set(name, origin);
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
    return join_path(install_path(), "software");
}
std::string Settings::modules_path() const {
    return join_path(install_path(), "modules");
}
std::string Settings::all_modules_path() const {
    return join_path(modules_path(), "all");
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
