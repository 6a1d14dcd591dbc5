#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith::sources {

/// The file names in a patch's headers, as written. A name that can be read in two ways is there in both.
struct PatchNames {
    Strings changed;  ///< the new names of files that must exist
    Strings created;
    Strings others;  ///< old names, and those in the headers of git and of context diffs
};

PatchNames names_in_patch(std::string_view text);

/// What `patch -pLEVEL` makes of a name; nothing if it would not use it.
std::optional<std::string> strip_levels(std::string_view name, int level);

/// The lowest level at which the first file that can be found is found. New files are placed by their folders.
std::optional<int> guess_level(const PatchNames& names, const std::string& folder);

/// The number of the first line that adds or removes something after the end of a unified hunk, as its header counts.
/// `patch` takes such lines for comments.
std::optional<std::size_t> first_line_beyond_hunk(std::string_view patch);

}  // namespace blocksmith::sources
