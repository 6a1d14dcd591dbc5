#pragma once

#include "sources/obtain.hpp"

// A file's name does not tell which tag or URL it came from, so each download leaves a note in the hidden folder
// .origins beside it. A file of another origin whose name is taken is kept in there too.

namespace blocksmith::sources {

/// Both are digests, since a URL may hold a secret.
struct Origin {
    std::string url;
    std::string revision;  ///< all else that decides what a clone holds; empty for a download

    bool operator==(const Origin&) const = default;
};

/// One for each of the source's own URLs, in their order; mirrors are none.
std::vector<Origin> origins_of(const Source& source, const Places& places);

void note_origin(const std::string& path, const Origin& origin, const std::string& sha256);
/// Nothing if Blocksmith has not fetched the file, or if it has been replaced since.
std::optional<Origin> noted_origin(const std::string& path);
/// Whether the file has a note that names none of `origins`. This does not read the file.
bool may_be_other(const std::string& path, const std::vector<Origin>& origins);

/// Where the file of that origin is kept if `path` holds another.
std::string path_beside(const std::string& path, const Origin& origin);

}  // namespace blocksmith::sources
