#pragma once

#include "system/environment.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::sources {

struct PatchOptions {
    std::optional<int> level;  ///< none: guessed from the files that the patch names
    std::string subfolder;     ///< where to apply it, under the source's top folder
    std::string options;       ///< further options for `patch`, as a shell would take them
    Environment environment;   ///< `patch` is found on its PATH
    std::string confined_to;   ///< if given, the subfolder may not lead out of this: the build folder
    bool takes_overlong_hunks = false;
};

struct Patched {
    int level = 0;
    std::string output;  ///< what `patch` said, for the log
};

/// Applies a patch, which may be compressed, in whole or not at all. The error names each file and hunk that failed.
Patched apply_patch(const std::string& patch, const std::string& top_folder, const PatchOptions& options);

/// In words, if `patch` would pass over changes in the file. apply_patch() refuses such a one.
std::optional<std::string> find_overlong_hunk(const std::string& patch);

/// `subfolder` under `top_folder`, where the end of the one may repeat as the start of the other:
/// /build/x-1.0 and x-1.0/src give /build/x-1.0/src. Also the place for a "patch" that is only copied.
std::string patch_folder(const std::string& top_folder, const std::string& subfolder);

}  // namespace blocksmith::sources
