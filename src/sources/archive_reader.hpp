#pragma once

#include "sources/extract.hpp"
#include "system/files.hpp"

#include <ctime>
#include <memory>

struct archive;

namespace blocksmith::sources {

enum class Packing { none, compressed_file, tar, other_archive };
Packing packing_of(std::string_view file_name);

struct Member {
    enum class Kind { file, folder, symlink, hard_link, pipe, device };
    Kind kind = Kind::file;
    std::string path;
    std::string target;  ///< of a link
    unsigned mode = 0666;
    std::uint64_t size = 0;  ///< with holes; 0 if unknown
    std::optional<timespec> modified;
};

/// Reads an archive member by member, within the limits. A single compressed file is an archive of one.
/// Errors give the cause alone; the caller names the file.
class ArchiveReader {
public:
    /// The packing is told by `name`, so `path` may be a draft.
    ArchiveReader(const std::string& path, const std::string& name, const ExtractOptions& limits = {});

    std::optional<Member> next();
    /// The current member's content. Offsets rise, and skip holes.
    void read(const std::function<void(std::string_view bytes, std::uint64_t offset)>& consume);

private:
    [[noreturn]] void fail() const;

    std::string name_;
    Packing packing_;
    Descriptor file_;
    std::unique_ptr<archive, int (*)(archive*)> handle_;
    std::uint64_t members_ = 0, most_members_ = 0;
    std::uint64_t bytes_ = 0, most_bytes_ = 0;
    bool has_ended_ = false;
};

}  // namespace blocksmith::sources
