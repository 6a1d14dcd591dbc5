#include "sources/extract.hpp"

#include "sources/archive_reader.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace blocksmith::sources {
namespace {

using Content = std::function<void(const std::function<void(std::string_view, std::uint64_t)>&)>;

void set_time(const std::string& path, const std::optional<timespec>& modified) {
    if (!modified) return;
    const std::array<timespec, 2> times{{{0, UTIME_OMIT}, *modified}};
    // Make would take a wrong time for a reason to regenerate files, so this is no detail.
    if (utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) != 0 && !is_symlink(path)) {
        throw Error::from_errno("set the time of " + path, errno);
    }
}

/// Writes members below one folder and nowhere else. libarchive's own writer changes the process's umask and folder,
/// and knows no middle way between following every link and none.
class TreeWriter {
public:
    TreeWriter(const std::string& folder, int strip) : root_(real_path(folder)), strip_(strip) {}

    void write(const Member& member, const Content& content) {
        const Strings parts = parts_of(member.path);
        if (parts.empty()) return;
        if (member.kind == Member::Kind::folder) {
            folder_times_.emplace_back(enter(parts, member.path), member.modified);
            return;
        }
        const std::string path = place_of(parts, member.path);
        if (member.kind == Member::Kind::hard_link) return write_hard_link(member, path);
        if (member.kind == Member::Kind::device) throw Error::failure("its member " + member.path + " is a device");
        if (member.kind == Member::Kind::file) {
            write_content(member, path, content);
        } else {
            create(path, [&] {
                return member.kind == Member::Kind::pipe ? mkfifo(path.c_str(), member.mode)
                                                         : symlink(member.target.c_str(), path.c_str());
            });
        }
        set_time(path, member.modified);
    }

    /// Last, because each new member changes its folder's time.
    void finish() const {
        for (const auto& [path, modified] : folder_times_) set_time(path, modified);
    }

private:
    /// Empty if stripping leaves nothing.
    Strings parts_of(const std::string& path) const {
        const Strings all = split(path, '/');
        if (path.starts_with('/') || contains(all, "..")) {
            throw Error::failure("its member " + path + " would land outside the build directory");
        }
        Strings parts;
        int seen = 0;
        for (const std::string& part : all) {
            if (!part.empty() && ++seen > strip_ && part != ".") parts.push_back(part);  // tar counts "." too
        }
        return parts;
    }

    /// Creates the folder, and returns its path without links.
    std::string enter(const Strings& parts, const std::string& member) {
        if (parts == last_parts_ && !last_folder_.empty()) return last_folder_;
        std::string folder = root_;
        for (const std::string& part : parts) {
            folder = join_path(folder, part);
            struct stat status {};
            if (lstat(folder.c_str(), &status) != 0) {
                if (mkdir(folder.c_str(), 0777) != 0) throw Error::from_errno("create the directory " + folder, errno);
            } else if (!S_ISDIR(status.st_mode)) {
                folder = follow(folder, member);
            }
        }
        last_parts_ = parts;
        return last_folder_ = folder;
    }

    std::string follow(const std::string& link, const std::string& member) const {
        std::string target = real_path(link);
        if (!is_within(target, root_)) {
            throw Error::failure("its member " + member + " would land outside the build directory, through the link " +
                                 link);
        }
        if (!is_directory(target) || is_symlink(target)) {
            throw Error::failure("its member " + member + " needs a directory at " + link +
                                 ", where something else is");
        }
        return target;
    }

    std::string place_of(const Strings& parts, const std::string& member) {
        return join_path(enter({parts.begin(), parts.end() - 1}, member), parts.back());
    }

    /// Replaces what is there instead of writing through it. A folder is never replaced, so paths that enter() has
    /// returned stay inside.
    int create(const std::string& path, const std::function<int()>& make) {
        int result = make();
        if (result < 0 && errno == EEXIST && unlink(path.c_str()) == 0) {
            last_folder_.clear();
            result = make();
        }
        if (const int cause = errno; result < 0) throw Error::from_errno("create " + path, cause);
        return result;
    }

    void write_content(const Member& member, const std::string& path, const Content& content) {
        Descriptor file(create(
            path, [&] { return open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, member.mode | S_IRUSR); }));
        std::uint64_t end = 0;
        content([&](std::string_view bytes, std::uint64_t offset) {
            if (bytes.empty()) return;
            if (offset != end) lseek(file.get(), static_cast<off_t>(offset), SEEK_SET);
            write_all(file.get(), bytes, path);
            end = offset + bytes.size();
        });
        const bool ends_in_hole = end < member.size;
        if ((ends_in_hole && ftruncate(file.get(), static_cast<off_t>(member.size)) != 0) ||
            close(file.release()) != 0) {
            throw Error::from_errno("write " + path, errno);
        }
    }

    void write_hard_link(const Member& member, const std::string& path) {
        const Strings parts = parts_of(member.target);
        if (parts.empty()) throw Error::failure("its member " + member.path + " links to one that is stripped");
        const std::string original = place_of(parts, member.target);
        if (original == path) return;
        create(path, [&] { return linkat(AT_FDCWD, original.c_str(), AT_FDCWD, path.c_str(), 0); });
    }

    std::string root_;
    int strip_;
    Strings last_parts_;
    std::string last_folder_;
    std::vector<std::pair<std::string, std::optional<timespec>>> folder_times_;
};

void copy_plain_file(const std::string& file, const std::string& folder) {
    struct stat status {};
    if (stat(file.c_str(), &status) != 0) throw Error::from_errno("read it", errno);
    if (real_path(parent_path(file)) == real_path(folder)) return;
    const Member member{.path = base_name(file), .mode = status.st_mode & 0777, .modified = status.st_mtim};
    TreeWriter(folder, 0).write(member, [&](const auto& consume) {
        std::uint64_t offset = 0;
        read_chunks(file, [&](std::string_view chunk) {
            throw_if_interrupted();
            consume(chunk, offset);
            offset += chunk.size();
        });
    });
}

void unpack(const std::string& file, const std::string& folder, const ExtractOptions& options) {
    ArchiveReader reader(file, base_name(file), options);
    TreeWriter writer(folder, packing_of(file) == Packing::compressed_file ? 0 : options.strip_components);
    while (const auto member = reader.next()) writer.write(*member, [&](const auto& consume) { reader.read(consume); });
    writer.finish();
}

std::string own_folder(const std::string& folder, const Strings& before) {
    Strings added = list_directory(folder);
    std::erase_if(added, [&](const std::string& name) { return name.starts_with('.') || contains(before, name); });
    const std::string own = added.size() == 1 ? join_path(folder, added.front()) : "";
    const bool is_beside_others = !before.empty() && is_directory(own) && !is_symlink(own);
    return top_folder(is_beside_others ? own : folder);
}

}  // namespace

bool is_archive_name(std::string_view name) {
    return packing_of(name) != Packing::none;
}

std::string extract(const std::string& file, const std::string& folder, const ExtractOptions& options) {
    make_directories(folder);
    const Strings before = list_directory(folder);
    auto error =
        catch_error([&] { is_archive_name(file) ? unpack(file, folder, options) : copy_plain_file(file, folder); });
    if (!error) return own_folder(folder, before);
    throw_if_interrupted();
    error->message = "cannot unpack " + file + ": " + error->message;
    throw Error(*error);
}

std::string top_folder(const std::string& folder) {
    for (std::string top = absolute_path(folder);;) {
        Strings names = list_directory(top);
        std::erase_if(names, [](const std::string& name) { return name.starts_with('.') || name == "easybuild"; });
        if (names.size() != 1) return top;
        std::string below = join_path(top, names.front());
        if (!is_directory(below)) return top;
        // A link is followed only downwards: the build must not start somewhere else, nor go in circles.
        if (is_symlink(below) && !is_within(parent_path(real_path(below)), real_path(top))) return top;
        top = std::move(below);
    }
}

}  // namespace blocksmith::sources
