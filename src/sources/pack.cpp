#include "sources/pack.hpp"

#include "sources/libarchive.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>

namespace blocksmith::sources {
namespace {

constexpr std::size_t block_size = 512;
constexpr std::size_t record_size = 20 * block_size;
constexpr std::size_t name_size = 100;

class CompressedFile {
public:
    CompressedFile(const std::string& path, const std::string& compression)
        : path_(path), file_(open_file(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW)) {
        archive* handle = handle_.get();
        if (!compression.empty()) check(lib_.archive_write_add_filter_by_name(handle, compression.c_str()));
        if (compression == "gzip") check(lib_.archive_write_set_filter_option(handle, "gzip", "timestamp", nullptr));
        check(lib_.archive_write_set_format_raw(handle));
        check(lib_.archive_write_set_bytes_in_last_block(handle, 1));
        check(lib_.archive_write_open_fd(handle, file_.get()));
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(lib_.archive_entry_new(),
                                                                             lib_.archive_entry_free);
        lib_.archive_entry_set_filetype(entry.get(), S_IFREG);
        check(lib_.archive_write_header(handle, entry.get()));
    }

    void write(std::string_view bytes) {
        throw_if_interrupted();
        if (!bytes.empty()) check(lib_.archive_write_data(handle_.get(), bytes.data(), bytes.size()));
        size_ += bytes.size();
    }
    void pad_to(std::size_t unit) { write(std::string((unit - size_ % unit) % unit, '\0')); }
    void close() { check(lib_.archive_write_close(handle_.get())); }

private:
    void check(la_ssize_t result) const {
        if (result < 0) throw Error::failure("cannot write " + path_ + ": " + lib_.cause(handle_.get()));
    }

    const LibArchive& lib_ = libarchive();
    std::string path_;
    Descriptor file_;
    std::unique_ptr<archive, int (*)(archive*)> handle_{lib_.archive_write_new(), lib_.archive_write_free};
    std::uint64_t size_ = 0;
};

// libarchive's tar writers fill unused fields differently, so the header is put together here.
struct Header {
    char type;
    std::string name;
    std::string link;
    unsigned mode = 0;
    std::uint64_t size = 0;
    std::uint64_t time = 0;
};

std::string text_field(std::string text, std::size_t width) {
    text.resize(width);
    return text;
}

/// Octal, or GNU's base 256 where that does not fit.
std::string number_field(std::uint64_t number, std::size_t width) {
    std::string field = fmt::format("{:0{}o}", number, width - 1) + '\0';
    if (field.size() == width) return field;
    field.assign(width, '\0');
    for (std::size_t at = width; number != 0; number >>= 8) field[--at] = static_cast<char>(number & 0xff);
    field[0] = '\x80';
    return field;
}

void write_block(CompressedFile& out, const Header& header) {
    const std::string owner = number_field(0, 8);
    const std::string before_sum = text_field(header.name, name_size) + number_field(header.mode, 8) + owner + owner +
                                   number_field(header.size, 12) + number_field(header.time, 12);
    const std::string after_sum = header.type + text_field(header.link, name_size) + "ustar  ";
    unsigned sum = 8 * ' ';
    for (const char byte : before_sum + after_sum) sum += static_cast<unsigned char>(byte);
    out.write(text_field(before_sum + number_field(sum, 7) + " " + after_sum, block_size));
}

void write_if_long(CompressedFile& out, char type, const std::string& name) {
    if (name.size() <= name_size) return;
    write_block(out, {.type = type, .name = "././@LongLink", .size = name.size() + 1});
    out.write(name + '\0');
    out.pad_to(block_size);
}

Header header_of(const std::string& path, const std::string& name, struct stat& status) {
    if (lstat(path.c_str(), &status) != 0) throw Error::from_errno("read " + path, errno);
    Header header{.type = '0', .name = name, .mode = status.st_mode & 0777};
    header.time = std::max<std::int64_t>(status.st_mtime, 0);
    if (S_ISDIR(status.st_mode)) {
        header.type = '5';
        header.name += '/';
    } else if (S_ISLNK(status.st_mode)) {
        header.type = '2';
        header.link = read_link(path);
    } else if (S_ISREG(status.st_mode)) {
        header.size = status.st_size;
    } else {
        throw Error::failure("cannot pack " + path + ": it is not a file, directory or link");
    }
    return header;
}

void write_member(CompressedFile& out, const std::string& path, const Header& header, const PackWatcher& watch = {}) {
    write_if_long(out, 'K', header.link);
    write_if_long(out, 'L', header.name);
    write_block(out, header);
    if (header.type != '0') return;
    std::uint64_t size = 0;
    read_chunks(path, [&](std::string_view chunk) {
        out.write(chunk);
        size += chunk.size();
        if (watch) watch(header.name, chunk);
    });
    if (size != header.size) throw Error::failure("cannot pack " + path + ": it is being changed");
    if (watch) watch(header.name, std::nullopt);
    out.pad_to(block_size);
}

void end_archive(CompressedFile& out) {
    out.write(std::string(2 * block_size, '\0'));
    out.pad_to(record_size);
    out.close();
}

void collect(const std::string& parent, const std::string& name, bool keep_git_folders, Strings& names) {
    names.push_back(name);
    const std::string path = join_path(parent, name);
    if (is_symlink(path) || !is_directory(path)) return;
    for (const std::string& child : list_directory(path)) {
        if (child != ".git" || keep_git_folders) collect(parent, join_path(name, child), keep_git_folders, names);
    }
}

}  // namespace

void pack_folder(const std::string& folder, const std::string& path, const PackOptions& options) {
    const std::string parent = parent_path(folder);
    Strings names;
    collect(parent, base_name(folder), options.keep_git_folders, names);
    std::ranges::sort(names);

    CompressedFile out(path, options.compression);
    for (const std::string& name : names) {
        struct stat status {};
        Header header = header_of(join_path(parent, name), name, status);
        const unsigned shared = (header.mode & (S_IRUSR | S_IXUSR)) >> 3;
        header.mode = (header.mode & S_IRWXU) | shared | shared >> 3;
        header.time = options.time;
        write_member(out, join_path(parent, name), header);
    }
    end_archive(out);
}

void pack_files(const std::string& folder, const Strings& names, const std::string& path, const PackWatcher& watch) {
    CompressedFile out(path, "zstd");
    std::map<std::pair<dev_t, ino_t>, std::string> first_names;
    for (const std::string& name : names) {
        struct stat status {};
        Header header = header_of(join_path(folder, name), name, status);
        if (header.type == '0' && status.st_nlink > 1) {
            const auto [first, is_new] = first_names.try_emplace({status.st_dev, status.st_ino}, name);
            if (!is_new) header = {.type = '1', .name = name, .link = first->second, .mode = header.mode};
        }
        write_member(out, join_path(folder, name), header, watch);
    }
    end_archive(out);
}

}  // namespace blocksmith::sources
