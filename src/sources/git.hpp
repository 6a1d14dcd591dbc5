#pragma once

#include "sources/download.hpp"

#include <blocksmith/value.hpp>

namespace blocksmith::sources {

struct GitSource {
    std::string repository;  ///< its URL
    std::string revision;
    std::string folder;  ///< the archive's top folder
    bool recursive = false;
    Strings submodules;
    bool keep_git_dir = false;
    Strings settings;  ///< for `git -c`
};

/// `environment` for a git that asks nothing, stays out of the user's repository, and has the certificates and the
/// proxy of our own downloads.
Environment git_environment(Environment environment);

/// Throws Error::input for a missing, unknown or contradictory key.
GitSource parse_git_config(const Value& config);

/// Clones, and writes the archive that is called `name` to `path`. Returns the cause if git fails.
std::optional<std::string> archive_from_git(const GitSource& source, const std::string& name, const std::string& path,
                                            const DownloadOptions& options);

}  // namespace blocksmith::sources
