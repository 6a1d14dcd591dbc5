#include "sources/archive_reader.hpp"

#include "sources/libarchive.hpp"
#include "system/error.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>

namespace blocksmith::sources {
namespace {

bool has_ending(std::string_view name, std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

/// libarchive converts names to the thread's locale. In "C" it hands tar's bytes over as they are, where in UTF-8
/// it would normalise accents; but in "C" it drops the Unicode names of other formats.
class NameLocale {
public:
    explicit NameLocale(Packing packing) {
        static const locale_t bytes = newlocale(LC_CTYPE_MASK, "C", nullptr);
        static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        before_ = uselocale(packing == Packing::other_archive ? unicode : bytes);
    }
    ~NameLocale() { uselocale(before_); }

private:
    locale_t before_;
};

// Not "all": some of libarchive's readers run programs, and one reads any file that the archive names.
void enable_formats(archive* handle, Packing packing) {
    const LibArchive& lib = libarchive();
    for (const auto enable : {lib.archive_read_support_filter_bzip2, lib.archive_read_support_filter_compress,
                              lib.archive_read_support_filter_gzip, lib.archive_read_support_filter_lzip,
                              lib.archive_read_support_filter_lzma, lib.archive_read_support_filter_xz,
                              lib.archive_read_support_filter_zstd}) {
        enable(handle);
    }
    if (packing == Packing::compressed_file) {
        lib.archive_read_support_format_raw(handle);
        lib.archive_read_support_format_empty(handle);
        return;
    }
    for (const auto enable : {lib.archive_read_support_format_tar, lib.archive_read_support_format_zip_seekable,
                              lib.archive_read_support_format_7zip, lib.archive_read_support_format_iso9660}) {
        enable(handle);
    }
}

Member::Kind kind_of(mode_t mode) {
    switch (mode & S_IFMT) {
        case S_IFDIR: return Member::Kind::folder;
        case S_IFLNK: return Member::Kind::symlink;
        case S_IFIFO: return Member::Kind::pipe;
        case S_IFBLK:
        case S_IFCHR: return Member::Kind::device;
        default: return Member::Kind::file;
    }
}

Member member_of(archive_entry* entry) {
    const LibArchive& lib = libarchive();
    const char* path = lib.archive_entry_pathname(entry);
    if (!path) throw Error::failure("a member's name cannot be read");
    const mode_t mode = lib.archive_entry_mode(entry);
    Member member{.kind = kind_of(mode), .path = path, .mode = mode & 0777};
    member.size = std::max<la_int64_t>(lib.archive_entry_size(entry), 0);
    if (const char* original = lib.archive_entry_hardlink(entry)) {
        member.kind = Member::Kind::hard_link;
        member.target = original;
    } else if (const char* target = lib.archive_entry_symlink(entry)) {
        member.target = target;
    }
    if (lib.archive_entry_mtime_is_set(entry)) {
        member.modified = {lib.archive_entry_mtime(entry), lib.archive_entry_mtime_nsec(entry)};
    }
    return member;
}

}  // namespace

Packing packing_of(std::string_view file_name) {
    const std::string name = to_lower(file_name);
    if (has_ending(name, {".tar", ".tar.gz", ".tgz", ".gtgz", ".tar.bz2", ".tb2", ".tbz", ".tbz2", ".tar.xz", ".txz",
                          ".tar.z", ".tar.zst", ".tar.lz", ".tar.lzma", ".crate"})) {
        return Packing::tar;
    }
    if (has_ending(name, {".zip", ".7z", ".iso"})) return Packing::other_archive;
    return has_ending(name, {".gz", ".bz2", ".xz", ".zst"}) ? Packing::compressed_file : Packing::none;
}

ArchiveReader::ArchiveReader(const std::string& path, const std::string& name, const ExtractOptions& limits)
    : name_(name),
      packing_(packing_of(name)),
      file_(open_file(path, O_RDONLY)),
      handle_(libarchive().archive_read_new(), libarchive().archive_read_free) {
    const std::uint64_t size = lseek(file_.get(), 0, SEEK_END);
    lseek(file_.get(), 0, SEEK_SET);
    if (size == 0) throw Error::failure("it is empty");
    most_members_ = limits.most_members;
    most_bytes_ = std::min(limits.most_bytes, std::max(limits.free_bytes, size * limits.most_expansion));

    const NameLocale locale(packing_);
    enable_formats(handle_.get(), packing_);
    if (libarchive().archive_read_open_fd(handle_.get(), file_.get(), 1 << 17) < ARCHIVE_WARN) fail();
    if (packing_ == Packing::compressed_file && libarchive().archive_filter_count(handle_.get()) < 2) {
        throw Error::failure("it is not compressed, whatever its name says");
    }
}

void ArchiveReader::fail() const {
    const std::string cause = libarchive().cause(handle_.get());
    throw Error::failure(contains(cause, "cut short") ? cause : "it is damaged or cut short (" + cause + ")");
}

std::optional<Member> ArchiveReader::next() {
    throw_if_interrupted();
    if (has_ended_) return std::nullopt;
    const NameLocale locale(packing_);
    archive_entry* entry = nullptr;
    // A warning here is about a name that was not converted.
    const int result = libarchive().archive_read_next_header(handle_.get(), &entry);
    if (result != ARCHIVE_OK && result != ARCHIVE_WARN && result != ARCHIVE_EOF) fail();
    has_ended_ = result == ARCHIVE_EOF;
    if (packing_ == Packing::compressed_file && members_++ == 0) {
        return Member{.path = name_.substr(0, name_.rfind('.'))};
    }
    if (has_ended_) return std::nullopt;
    if (++members_ > most_members_) {
        throw Error::failure("it has more than " + std::to_string(most_members_) + " members, which is the limit");
    }
    return member_of(entry);
}

void ArchiveReader::read(const std::function<void(std::string_view, std::uint64_t)>& consume) {
    while (!has_ended_) {
        const void* block = nullptr;
        std::size_t size = 0;
        la_int64_t offset = 0;
        const int result = libarchive().archive_read_data_block(handle_.get(), &block, &size, &offset);
        if (result == ARCHIVE_EOF) return;
        if (result != ARCHIVE_OK) fail();
        bytes_ += size;
        if (bytes_ > most_bytes_) {
            throw Error::failure("it expands to more than " + std::to_string(most_bytes_) +
                                 " bytes, which is the limit for its size");
        }
        throw_if_interrupted();
        consume({static_cast<const char*>(block), size}, offset);
    }
}

}  // namespace blocksmith::sources
