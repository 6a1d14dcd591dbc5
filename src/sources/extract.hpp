#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith::sources {

struct ExtractOptions {
    int strip_components = 0;  ///< as tar's option
    std::uint64_t most_bytes = std::uint64_t{1} << 40;
    std::uint64_t most_members = 20'000'000;
    /// Beyond `free_bytes`, the content may be this many times the archive's size.
    std::uint64_t most_expansion = 500;
    std::uint64_t free_bytes = std::uint64_t{4} << 30;
};

/// Unpacks the file into `folder`, which may hold other sources already. Returns top_folder() of the one folder that it
/// added there, or else of `folder`.
/// A single compressed file is decompressed; a file whose name is not that of an archive is copied.
/// Times and the permissions of files are kept, within the umask, but no owner or set-id bit.
/// A member that would land outside `folder` throws Error.
std::string extract(const std::string& file, const std::string& folder, const ExtractOptions& options = {});

/// Goes down while a folder holds nothing but one folder. Hidden names and `easybuild` do not count.
std::string top_folder(const std::string& folder);

/// Whether extract() would unpack a file of this name rather than copy it.
bool is_archive_name(std::string_view name);

}  // namespace blocksmith::sources
