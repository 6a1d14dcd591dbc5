#pragma once

#include <cstdint>
#include <string>

namespace blocksmith::sources {

struct PackOptions {
    std::string compression;  ///< "xz", "gzip", "bzip2", or empty
    std::int64_t time = 0;    ///< of every member
    bool keep_git_folders = false;
};

/// Writes a tar archive of the folder whose bytes depend on nothing but names, content and the owner's permissions.
/// They are the bytes of Python's `tarfile` in GNU format, on which the checksums in easyconfigs rest.
void pack_folder(const std::string& folder, const std::string& path, const PackOptions& options);

}  // namespace blocksmith::sources
