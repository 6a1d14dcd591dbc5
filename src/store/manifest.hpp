#pragma once

#include "store/place.hpp"

#include <blocksmith/fields.hpp>

#include <functional>

// The list of an install's files; docs/details/formats.md describes the format.

namespace blocksmith::store {

enum class FileType { other, directory, link, file };
BLOCKSMITH_ENUM(FileType, other, directory, link, file)

struct ManifestEntry {
    std::string path;
    FileType type = FileType::other;
    unsigned mode = 0;
    std::optional<std::int64_t> size;  ///< of a file
    std::string target;                ///< of a link
    std::string sha256;
    BLOCKSMITH_FIELDS(required(path), type, mode, sparse(size), sparse(target), sparse(sha256))

    /// As far as that shows without reading either, and whatever their modes.
    bool looks_like(const ManifestEntry& other) const {
        return type == other.type && size == other.size && target == other.target;
    }
};
/// By their paths, which the entries do not repeat.
using Manifest = std::map<std::string, ManifestEntry>;

/// Calls `visit` for each file, link and folder, in the order of their paths. It reads no file, so there is no digest.
void describe_files(const std::string& install_dir, const std::function<void(const ManifestEntry&)>& visit,
                    const std::string& folder = {});

struct ManifestTotals {
    std::int64_t files = 0;
    std::int64_t bytes = 0;
};

/// Into the directory of its record, unless another is given.
ManifestTotals write_manifest(const Place& place, const std::string& directory = {});
Manifest read_manifest(const Place& place);

}  // namespace blocksmith::store
