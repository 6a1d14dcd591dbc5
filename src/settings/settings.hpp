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
    static Settings from_value(const Value& value);
    Value to_value() const;

    /// Takes a value as it is typed. Lists grow while the origin stays the same. Throws an input error.
    void assign(std::string_view name, std::string_view text, const std::string& origin);
    /// The same for a list whose items are already apart.
    void assign_items(std::string_view name, const Strings& items, const std::string& origin);
    /// Back to the default.
    void reset(std::string_view name);
    /// Sends software and modules to this folder, whatever installpath-software and installpath-modules said.
    void install_into(const std::string& folder, const std::string& origin);

    // A name that is not in the catalog is a programming error.
    const Value& get(std::string_view name) const;
    bool flag(std::string_view name) const { return get(name).truthy(); }
    std::string text(std::string_view name) const { return get(name).text_or(); }
    Strings list(std::string_view name) const { return get(name).texts(); }
    /// 0 if unset.
    int count(std::string_view name) const { return static_cast<int>(get(name).integer_or(0)); }
    /// "default" if nothing set it.
    std::string origin(std::string_view name) const;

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
    Value parse(const SettingSpec& spec, std::string_view text, const std::string& origin) const;
    std::string full_path(std::string_view text) const;
    Value default_of(const SettingSpec& spec) const;

    std::string home_;
    Dict values_;
    Dict origins_;
    Strings robot_arguments_;
};

/// true, yes, on, 1; false, no, off, 0 and empty text.
std::optional<bool> parse_flag(std::string_view text);
Strings setting_names();

}  // namespace blocksmith
