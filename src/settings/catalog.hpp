#pragma once

#include <blocksmith/value.hpp>

#include <span>

namespace blocksmith {

/// What other code needs to know about a setting, so that it keeps no list of names.
enum class Trait : unsigned {
    plain = 0,
    affects_result = 1U << 0,  ///< changes an install although its recipe and rules stay the same
    lenient = 1U << 1,         ///< a build that went without it is still good with it, but not the reverse
    to_easybuild = 1U << 2,    ///< means the same to both tools, with the same default, and is passed on if it was set
    not_to_jobs = 1U << 3,     ///< concerns the call that submits; all others go to its Slurm jobs
    per_entry = 1U << 4,       ///< may differ between the entries of a stack file
    reaches_deps = 1U << 5,    ///< an entry's value changes its dependencies in a way that resolving does not show
    all_node_types = 1U << 6,  ///< says what is built or where results go, so no node type may have its own
    partial = 1U << 7,         ///< asks for something other than a whole build
    named_only = 1U << 8,      ///< holds for the named recipes, not for their dependencies
    tries = 1U << 9,           ///< makes edited copies of the named recipes
    from_forge = 1U << 10,     ///< brings files from a pull request or commit
    recorded = 1U << 11,       ///< leaves something out or lets something pass, so the install's record names it
    reported = 1U << 12,       ///< test reports show it
    in_build = 1U << 13,       ///< only the steps of a build read it, so a hook may change it for one package
};

constexpr Trait operator|(Trait left, Trait right) {
    return static_cast<Trait>(static_cast<unsigned>(left) | static_cast<unsigned>(right));
}

struct SettingSpec;

/// A setting of any type. A setting is an option that every command takes.
struct SettingKey {
    std::size_t index;

    const SettingSpec* operator->() const;
    bool operator==(const SettingKey&) const = default;
};

struct SettingSpec : SettingKey {
    enum class Kind {
        flag,  ///< --name, --disable-name
        text,
        count,     ///< a whole number from 1
        path,      ///< made absolute
        list,      ///< comma-separated; may be repeated
        repeated,  ///< like a list, but commas are text
        paths,     ///< separated by colons or commas, made absolute; may be repeated
    };

    std::string name;
    Kind kind;
    const char* fallback;  ///< as it would be typed
    const char* group;     ///< its heading in --help
    Trait traits;
    const char* help;
    char letter = 0;

    /// Any of them.
    bool is(Trait wanted) const { return (static_cast<unsigned>(traits) & static_cast<unsigned>(wanted)) != 0; }
};

template <SettingSpec::Kind kind>
struct Setting : SettingKey {};

namespace setting {

enum class Index : std::size_t {
#define HEADING(text)
#define SETTING(kind, key, ...) key,
#include "settings/catalog.inc"
};

#define HEADING(text)
#define SETTING(kind, key, ...) inline constexpr Setting<SettingSpec::Kind::kind> key{{std::size_t(Index::key)}};
#include "settings/catalog.inc"

}  // namespace setting

std::span<const SettingSpec> setting_specs();
/// Those with any of these traits, in the order of the catalog.
std::vector<SettingKey> settings_with(Trait traits);

// For names that people wrote.
const SettingSpec* find_setting(std::string_view name);
/// Throws an input error that suggests the nearest name.
const SettingSpec& setting_named(std::string_view name, std::string_view origin = {});
Strings setting_names();

}  // namespace blocksmith
