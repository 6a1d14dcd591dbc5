#pragma once

#include "settings/catalog.hpp"
#include "system/environment.hpp"

#include <blocksmith/value.hpp>

namespace blocksmith {

/// Every setting of the catalog with its value and origin. It is handed down, never global.
class Settings {
public:
    /// The defaults. `home` replaces a leading ~ in paths.
    explicit Settings(std::string home = {});
    friend Value to_value(const Settings& settings);
    /// What another release wrote may lack settings, which keep their defaults, or have more, which are passed over.
    friend void from_value(const Value& value, Settings& settings);

    /// A bool, an int, text or a list of texts, by the setting's kind; 0 or empty if it is not set.
    template <SettingSpec::Kind kind>
    auto operator[](Setting<kind> key) const {
        using Kind = SettingSpec::Kind;
        if constexpr (kind == Kind::flag) {
            return has(key);
        } else if constexpr (kind == Kind::count) {
            return static_cast<int>(value(key).integer_or(0));
        } else if constexpr (kind == Kind::text || kind == Kind::path) {
            return value(key).text_or();
        } else {
            return value(key).texts();
        }
    }
    /// Whether it is on, or not empty.
    bool has(SettingKey key) const { return value(key).truthy(); }
    bool has_any(Trait traits) const;
    const Value& value(SettingKey key) const { return entries_[key.index].value; }
    /// "default" if nothing set it.
    const std::string& origin(SettingKey key) const { return entries_[key.index].origin; }
    bool is_default(SettingKey key) const { return origin(key) == "default"; }

    /// Takes a value as it is typed. Lists grow while the origin stays the same. Throws an input error.
    void assign(SettingKey key, std::string_view text, const std::string& origin);
    /// The same for a list whose items are already apart.
    void assign_items(SettingKey key, const Strings& items, const std::string& origin);
    /// Takes a value that is not typed text, such as a path with a comma in it. The origin stays.
    void set(SettingKey key, Value value) { entries_[key.index].value = std::move(value); }
    void prepend_robot_paths(const Strings& paths);
    /// Back to the default.
    void reset(SettingKey key);
    void reset_all(Trait traits);
    /// Sends software and modules to this folder, whatever installpath-software and installpath-modules said.
    void install_into(const std::string& folder, const std::string& origin);

    // The places, with --prefix filling in what is not given.
    std::string install_path() const;
    std::string software_path() const;
    std::string modules_path() const;  ///< the folder that holds all/ and the module classes
    std::string all_modules_path() const;
    std::string build_path() const;
    Strings source_paths() const;
    /// What --robot=PATH gave, then --robot-paths.
    Strings robot_paths() const;

private:
    struct Held {
        Value value;
        std::string origin = "default";
    };

    Value parse(const SettingSpec& spec, std::string_view text, const std::string& origin) const;
    std::string full_path(std::string_view text) const;
    Value default_of(const SettingSpec& spec) const;

    std::string home_;
    std::vector<Held> entries_;  ///< in the order of the catalog
    Strings robot_arguments_;
};

/// true, yes, on, 1; false, no, off, 0 and empty text.
std::optional<bool> parse_flag(std::string_view text);
/// Those whose values differ. Paths given to --robot count as robot-paths.
std::vector<SettingKey> differences(const Settings& left, const Settings& right);

}  // namespace blocksmith
