#pragma once

#include <blocksmith/text.hpp>

#include <cstdint>
#include <functional>

namespace blocksmith::sources {

struct PackOptions {
    std::string compression;  ///< "xz", "gzip", "bzip2", or empty
    std::int64_t time = 0;    ///< of every member
    bool keep_git_folders = false;
};

/// Writes a tar archive of the folder whose bytes depend on nothing but names, content and the owner's permissions.
/// They are the bytes of Python's `tarfile` in GNU format, on which the checksums in easyconfigs rest.
void pack_folder(const std::string& folder, const std::string& path, const PackOptions& options);

/// Gets the content of each regular file piece by piece, and then nothing. Not for a further name of a hard link.
using PackWatcher = std::function<void(const std::string& name, std::optional<std::string_view> chunk)>;

/// Writes these members of the folder as a tar archive with zstd. They keep their modes, times and hard links.
void pack_files(const std::string& folder, const Strings& names, const std::string& path, const PackWatcher& watch);

}  // namespace blocksmith::sources
