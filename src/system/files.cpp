#include "system/files.hpp"

#include "system/error.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>
#include <utility>

namespace fs = std::filesystem;

namespace blocksmith {
namespace {

bool has_type(const std::string& path, mode_t type, int flags = 0) {
    struct stat status {};
    return fstatat(AT_FDCWD, path.c_str(), &status, flags) == 0 && (status.st_mode & S_IFMT) == type;
}

void make_folders_writable(const std::string& path) {
    if (!has_type(path, S_IFDIR, AT_SYMLINK_NOFOLLOW)) return;
    chmod(path.c_str(), S_IRWXU);
    for (const std::string& name : list_directory(path)) make_folders_writable(join_path(path, name));
}

// A network file system may report a full disk only when the file is closed.
void close_written(Descriptor file, const std::string& path) {
    if (close(file.release()) != 0) throw Error::from_errno("write " + path, errno);
}

std::string without_last_slash(std::string path) {
    while (path.size() > 1 && path.back() == '/') path.pop_back();
    return path;
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
    const Descriptor old(std::exchange(number_, other.release()));
    return *this;
}

Descriptor::~Descriptor() {
    if (number_ >= 0) close(number_);
}

Descriptor open_file(const std::string& path, int flags, unsigned mode) {
    Descriptor file(open(path.c_str(), flags | O_CLOEXEC, mode));
    if (const int cause = errno; !file) {
        throw Error::from_errno(((flags & O_ACCMODE) == O_RDONLY ? "read " : "write ") + path, cause);
    }
    return file;
}

void write_all(int descriptor, std::string_view bytes, std::string_view name) {
    while (!bytes.empty()) {
        const ssize_t count = write(descriptor, bytes.data(), bytes.size());
        if (count >= 0) {
            bytes.remove_prefix(count);
        } else if (const int cause = errno; cause != EINTR) {
            throw Error::from_errno("write " + std::string(name), cause);
        }
    }
}

void read_chunks(const std::string& path, const std::function<void(std::string_view)>& consume) {
    const Descriptor file = open_file(path, O_RDONLY);
    std::array<char, 65536> buffer;
    while (const ssize_t count = read(file.get(), buffer.data(), buffer.size())) {
        if (count > 0) {
            consume({buffer.data(), static_cast<std::size_t>(count)});
        } else if (const int cause = errno; cause != EINTR) {
            throw Error::from_errno("read " + path, cause);
        }
    }
}

std::string read_file(const std::string& path) {
    std::string bytes;
    read_chunks(path, [&](std::string_view chunk) { bytes += chunk; });
    return bytes;
}

std::optional<std::string> try_read_file(const std::string& path) {
    // Asking first spares the usual case, a missing file, the cost of an exception.
    if (access(path.c_str(), R_OK) != 0) return std::nullopt;
    try {
        return read_file(path);
    } catch (const Error&) {
        return std::nullopt;
    }
}

void write_file(const std::string& path, std::string_view bytes, unsigned mode) {
    make_directories(parent_path(path));
    Descriptor file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
    write_all(file.get(), bytes, path);
    close_written(std::move(file), path);
}

void write_file_atomically(const std::string& path, std::string_view bytes) {
    static std::atomic<unsigned> count;
    make_directories(parent_path(path));
    // A dot first and a tilde last keep Lmod from taking the draft for a module.
    const std::string draft = join_path(parent_path(path), "." + base_name(path) + "." + std::to_string(getpid()) +
                                                               "." + std::to_string(++count) + "~");
    unlink(draft.c_str());
    try {
        Descriptor file = open_file(draft, O_WRONLY | O_CREAT | O_EXCL);
        write_all(file.get(), bytes, path);
        if (fsync(file.get()) != 0 && errno != EINVAL) throw Error::from_errno("write " + path, errno);
        close_written(std::move(file), path);
        rename_path(draft, path);
    } catch (const Error&) {
        unlink(draft.c_str());
        throw;
    }
}

std::string read_link(const std::string& path) {
    std::error_code error;
    std::string target = fs::read_symlink(path, error);
    if (error) throw Error::from_errno("read the link " + path, error.value());
    return target;
}

bool has_content(const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}
bool is_file(const std::string& path) {
    return has_type(path, S_IFREG);
}
bool is_directory(const std::string& path) {
    return has_type(path, S_IFDIR);
}
bool is_executable(const std::string& path) {
    return is_file(path) && access(path.c_str(), X_OK) == 0;
}
bool is_symlink(const std::string& path) {
    return has_type(path, S_IFLNK, AT_SYMLINK_NOFOLLOW);
}

bool path_exists(const std::string& path) {
    struct stat status {};
    return lstat(path.c_str(), &status) == 0;
}

void make_directories(const std::string& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error && !is_directory(path)) throw Error::from_errno("create the directory " + path, error.value());
}

void remove_tree(const std::string& path) {
    std::error_code error;
    fs::remove_all(path, error);
    if (!error) return;
    make_folders_writable(path);
    fs::remove_all(path, error);
    if (error) throw Error::from_errno("remove " + path, error.value());
}

void rename_path(const std::string& from, const std::string& to) {
    std::error_code error;
    fs::rename(from, to, error);
    if (error) throw Error::from_errno("rename " + from + " to " + to, error.value());
}

Strings list_directory(const std::string& path) {
    // A directory_iterator builds a path for each entry, which was an eighth of the time of a plan.
    const auto close = [](DIR* stream) { closedir(stream); };
    const std::unique_ptr<DIR, decltype(close)> folder(opendir(path.c_str()));
    Strings names;
    while (folder) {
        errno = 0;
        const dirent* entry = readdir(folder.get());
        if (!entry) break;
        if (const std::string_view name = entry->d_name; name != "." && name != "..") names.emplace_back(name);
    }
    if (const int error = errno; error != 0 && is_directory(path)) throw Error::from_errno("list " + path, error);
    std::ranges::sort(names);
    return names;
}

Strings glob_paths(const std::string& folder, const std::string& pattern) {
    std::string literal;
    for (const char c : folder) literal.append(contains("*?[]\\", {&c, 1}) ? "\\" : "").append(1, c);
    glob_t found{};
    Strings paths;
    if (glob(join_path(literal, pattern).c_str(), GLOB_NOSORT, nullptr, &found) == 0) {
        paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    }
    globfree(&found);
    std::ranges::sort(paths);
    return paths;
}

std::string absolute_path(const std::string& path) {
    // Most are so already, and taking them apart was a fifth of the time of reading a tree.
    if (path.starts_with('/') && !path.ends_with('/') && !contains(path, "//") && !contains(path, "/.")) return path;
    return without_last_slash(fs::absolute(path.empty() ? "." : path).lexically_normal());
}

std::string real_path(const std::string& path) {
    std::error_code error;
    const fs::path resolved = fs::weakly_canonical(fs::absolute(path.empty() ? "." : path), error);
    return error ? absolute_path(path) : without_last_slash(resolved);
}

bool is_within(std::string_view path, std::string_view folder) {
    return path.starts_with(folder) &&
           (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

TemporaryDirectory::TemporaryDirectory(const std::string& parent) {
    const char* variable = getenv("TMPDIR");
    const std::string folder = !parent.empty() ? parent : variable && *variable ? variable : "/tmp";
    path_ = join_path(absolute_path(folder), "blocksmith-XXXXXX");
    if (!mkdtemp(path_.data())) throw Error::from_errno("create a temporary directory in " + folder, errno);
}

TemporaryDirectory::~TemporaryDirectory() {
    catch_error([&] { remove_tree(path_); });  // a folder left behind is no reason to fail
}

}  // namespace blocksmith
