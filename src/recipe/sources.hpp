#pragma once

#include <blocksmith/value.hpp>

#include <optional>

// Views of canonical parameters (see Recipe::parameters). Expand the templates first: checksums are paired by name.
//
// A checksum is none, a digest, [algorithm, digest or size], {any = [checksums]}, or a list of checksums that must all
// hold. A table by file name is already narrowed to the file; one that lacks the file is an input error.

namespace blocksmith::recipe {

struct Source {
    std::string filename;
    std::string download_filename;  ///< empty if it is the same
    Strings source_urls;            ///< folders: its own, then the recipe's. See also file_name_in_url
    std::string extract_cmd;
    Value git_config;  ///< a table, or none
    std::string alt_location;
    Value checksum;
};

struct Patch {
    std::string filename;
    std::optional<int> level;
    std::string sourcepath;           ///< the sub-folder to apply it in
    std::optional<std::string> copy;  ///< if set, the file is copied there and not applied
    std::string opts;
    std::string alt_location;
    Strings source_urls;         ///< the recipe's folders
    bool after_install = false;  ///< from `postinstallpatches`
    Value checksum;
};

/// `checksums.json` beside the recipe: checksums by file name. Empty if there is none.
Dict read_checksums_json(const std::string& recipe_file);

/// `sources`, or else `data_sources`. `json_checksums` serves the files for which the recipe has no checksum.
std::vector<Source> sources_of(const Dict& parameters, const Dict& json_checksums = {});
/// `patches`, then `postinstallpatches`.
std::vector<Patch> patches_of(const Dict& parameters, const Dict& json_checksums = {});

/// The file name of an item of `sources` or `patches`, for listings that need no checksum.
const std::string& file_name_of(const Value& item);

}  // namespace blocksmith::recipe
