#pragma once

#include "sources/checksum.hpp"
#include "sources/download.hpp"

namespace blocksmith::sources {

/// A source or patch as a recipe names it, with templates expanded.
struct Source {
    std::string filename;           ///< a name, a relative or absolute path, or a URL
    std::string download_filename;  ///< its name on the server; empty: the same
    Strings urls;                   ///< folders on servers, tried in turn
    Value git_config;               ///< none, or a table with EasyBuild's keys
    Value checksum;
    std::string download_instructions;
    std::string alt_location;  ///< it is kept under this software's name instead
    bool is_extension = false;
};

/// Each folder is searched as <letter>/<software>/, <software>/ and flat, in the order of these members.
struct Places {
    std::string software;
    std::string recipe_folder;
    Strings further_folders;  ///< the robot path
    Strings source_paths;     ///< downloads go into the first
    Strings mirrors;          ///< URLs laid out like a source path, tried after the source's own
};

struct ObtainOptions {
    DownloadOptions download;
    bool ignore_checksums = false;
    bool force_download = false;  ///< download it again if it has a URL; the old copy stays until that has worked
    bool trusts_names = false;    ///< `unknown-source-origin` is waived
};

struct Obtained {
    std::string path;
    std::string url;  ///< where it came from, without secrets; empty if it was here
    std::string sha256;
    Verdict verdict = Verdict::no_checksum;
    Strings warnings;  ///< for the caller to show: no checksum, a mirror with a wrong file...
};

/// Finds or downloads the file and verifies its checksum. A download that is wrong is not kept, and the next URL is
/// tried. Any number of processes may ask for one file at once. The error lists each place and URL with its cause.
Obtained obtain(const Source& source, const Places& places, const ObtainOptions& options = {});

// For plans. These change nothing and contact nobody.
/// The name that it has on disk: the last part of a URL or path.
std::string file_name(const Source& source);
std::optional<std::string> locate(const Source& source, const Places& places);
/// Where a download would be kept.
std::string download_path(const Source& source, const Places& places);
/// The URLs that would be tried, or the git repository. They may hold secrets.
Strings download_urls(const Source& source, const Places& places);

}  // namespace blocksmith::sources
