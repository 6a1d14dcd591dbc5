#pragma once

#include "document/keys.hpp"

// The keys of the tables within a recipe's parameters. Their types are those of matches_type.

namespace blocksmith::recipe {

// clang-format off
inline constexpr Key toolchain_keys[] = {
    {"name", "text", "Such as foss", true},
    {"version", "text", "Such as 2023a", true},
    {"hidden", "bool", "Its module is hidden"},
};

inline constexpr Key dependency_keys[] = {
    {"name", "text", "The software's name", true},
    {"version", "text", "Its version", true},
    {"versionsuffix", "text", "Its versionsuffix"},
    {"toolchain", "any", "Its toolchain, if not the recipe's or one below that"},
    {"hidden", "bool", "Its module is hidden"},
};

inline constexpr Key external_keys[] = {
    {"external", "text", "A module that no recipe builds", true},
    {"hidden", "bool", "That module is hidden"},
};

inline constexpr Key source_keys[] = {
    {"filename", "text", "Its name on the source path", true},
    {"download_filename", "text", "Its name at the URL, if that differs"},
    {"source_urls", "list", "Base URLs to try before the recipe's"},
    {"extract_cmd", "text", "The command that unpacks it, with %s for the file"},
    {"git_config", "table", "The repository, and the tag or commit, to make it from"},
    {"alt_location", "text", "The software in whose directory it is kept"},
};

inline constexpr Key patch_keys[] = {
    {"name", "text", "Its file", true},
    {"level", "integer", "As patch -p takes it"},
    {"sourcepath", "text", "The directory to apply it in"},
    {"copy", "text", "The directory to copy the file to, in place of applying it"},
    {"opts", "text", "Further options for patch"},
    {"alt_location", "text", "The software in whose directory it is kept"},
};

inline constexpr Key sanity_path_keys[] = {
    {"files", "list", "Files that the install must contain"},
    {"dirs", "list", "Directories that it must contain, and that must not be empty"},
};
// clang-format on

/// "configure_opts" for "configopts": what else a core parameter may be called.
std::vector<std::string> other_names(std::string_view name);

}  // namespace blocksmith::recipe
