#pragma once

#include "settings/settings.hpp"
#include "sources/download.hpp"

namespace blocksmith::cache {

/// One of --build-cache: a directory, or a web server that has a copy of one. Nothing that it gives is checked yet.
class Location {
public:
    /// Throws an input error for a URL of another kind.
    Location(const std::string& given, const Settings& settings, const Environment& environment);

    /// Empty for a server.
    const std::string& directory() const { return directory_; }
    /// Without secrets.
    std::string name_of(const std::string& file = {}) const;

    // Both throw, with the cause alone, if the file is too large or cannot be read.

    /// False if there is no such file.
    bool copy(const std::string& file, const std::string& to, std::uint64_t most_bytes) const;
    std::optional<std::string> read(const std::string& file) const;

private:
    std::string directory_;
    std::string url_;
    sources::DownloadOptions options_;
};

std::vector<Location> locations_of(const Settings& settings, const Environment& environment);
/// The first directory among them, which takes what is pushed. Throws an input error if there is none.
std::string directory_to_push_to(const Settings& settings, const Environment& environment);

/// Whether each build is to be pushed.
bool pushes_builds(const Settings& settings);
/// Throws an input error for settings with which a cache could not be used as they ask.
void check_settings(const Settings& settings, const Environment& environment);

}  // namespace blocksmith::cache
