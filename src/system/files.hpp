#pragma once

#include <blocksmith/text.hpp>

#include <functional>
#include <optional>
#include <utility>

// Paths are std::string throughout: they travel as JSON, and <filesystem> is too heavy for our headers.
// Failures throw Error, with the path and the cause.

namespace blocksmith {

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
    Descriptor& operator=(Descriptor&& other) noexcept;
    ~Descriptor();

    int get() const { return number_; }
    int release() { return std::exchange(number_, -1); }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_;
};

/// open(2), always with O_CLOEXEC.
Descriptor open_file(const std::string& path, int flags, unsigned mode = 0666);
/// `name` is for the error message.
void write_all(int descriptor, std::string_view bytes, std::string_view name);

std::string read_file(const std::string& path);
/// Nothing if the file cannot be read, for whatever reason.
std::optional<std::string> try_read_file(const std::string& path);
/// Hands the file over piece by piece.
void read_chunks(const std::string& path, const std::function<void(std::string_view)>& consume);
/// Creates the folders above it.
void write_file(const std::string& path, std::string_view bytes, unsigned mode = 0666);
/// Readers see the old content or the new, also after a crash.
void write_file_atomically(const std::string& path, std::string_view bytes);

std::string read_link(const std::string& path);

// The first four follow links.
bool is_file(const std::string& path);
/// A file that is not empty.
bool has_content(const std::string& path);
bool is_directory(const std::string& path);
bool is_executable(const std::string& path);
bool is_symlink(const std::string& path);
/// True for a dangling link too.
bool path_exists(const std::string& path);

void make_directories(const std::string& path);
/// Removes read-only folders too. A missing path is no error.
void remove_tree(const std::string& path);
void rename_path(const std::string& from, const std::string& to);
/// Sorted names; none if the folder is missing.
Strings list_directory(const std::string& path);
/// Sorted paths that match a shell pattern. A relative one is under `folder`, which is taken literally.
Strings glob_paths(const std::string& folder, const std::string& pattern);

/// Absolute and without `.`, `..` or a last slash; links stay.
std::string absolute_path(const std::string& path);
/// With links resolved, as far as the path exists.
std::string real_path(const std::string& path);
std::string parent_path(std::string_view path);
std::string base_name(std::string_view path);
/// Whether `path` is `folder` or below it, by their text.
bool is_within(std::string_view path, std::string_view folder);

/// A new folder that only this user can enter, removed with its content at the end.
class TemporaryDirectory {
public:
    /// Under `parent`, or else $TMPDIR.
    explicit TemporaryDirectory(const std::string& parent = {});
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
    ~TemporaryDirectory();

    const std::string& path() const { return path_; }
    std::string operator/(std::string_view name) const { return join_path(path_, name); }

private:
    std::string path_;
};

}  // namespace blocksmith
