#include "system/safe_folders.hpp"

#include "system/error.hpp"
#include "system/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace blocksmith {
namespace {

constexpr int most_links = 40;  // as in the kernel

using Status = struct stat;

std::optional<Status> status_of(const std::string& path) {
    Status status{};
    return lstat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

/// Follows a path name by name, as the kernel does.
class Walk {
public:
    Walk(const Trust& trust, bool creates) : trust_(trust), creates_(creates) {
        if (!trust.tree.empty()) tree_ = status_of(real_path(trust.tree));
    }

    /// Returns where the path ends, without links; nothing if it does not exist and is not to be created.
    std::optional<std::string> follow(std::string folder, const std::string& path) {
        if (path.starts_with('/')) folder = "/";
        for (const std::string& name : split(path, '/')) {
            if (name == "..") folder = parent_path(folder);
            if (name.empty() || name == "." || name == "..") continue;
            const std::optional<std::string> next = enter(folder, join_path(folder, name));
            if (!next) return std::nullopt;
            folder = *next;
        }
        return folder;
    }

private:
    std::optional<std::string> enter(const std::string& folder, const std::string& path) {
        const bool is_shared = everyone_may_write(folder);
        std::optional<Status> status = status_of(path);
        if (!status && creates_) {
            create(path, is_shared);
            status = status_of(path);
        }
        if (!status) return std::nullopt;
        if (is_shared && !is_trusted(*status)) {
            throw Error::input(path + " belongs to another user (" + std::to_string(status->st_uid) +
                               "), and anyone could have made it, since everyone may write to " + folder)
                .with_suggestion("choose a directory of your own, such as one with your name in it");
        }
        if (!S_ISLNK(status->st_mode)) return path;
        if (++links_ > most_links) throw Error::from_errno("follow " + path, ELOOP);
        return follow(folder, read_link(path));
    }

    std::optional<gid_t> team() const {
        return tree_ && (tree_->st_mode & S_IWGRP) != 0 ? std::optional(tree_->st_gid) : std::nullopt;
    }

    bool is_trusted(const Status& status) const {
        return status.st_uid == geteuid() || status.st_uid == 0 || (tree_ && status.st_uid == tree_->st_uid) ||
               status.st_gid == team();
    }

    void create(const std::string& path, bool is_shared) const {
        if (mkdir(path.c_str(), is_shared ? S_IRWXU : trust_.mode) != 0) {
            // Another build may have just pruned the folder above. The caller then finds nothing, and starts again.
            if (errno == EEXIST || errno == ENOENT) return;
            throw Error::from_errno("create the directory " + path, errno);
        }
        const std::optional<gid_t> group = team();
        if (is_shared && group && lchown(path.c_str(), static_cast<uid_t>(-1), *group) == 0)
            chmod(path.c_str(), S_IRWXU | S_IRWXG);
    }

    const Trust& trust_;
    bool creates_;
    std::optional<Status> tree_;
    int links_ = 0;
};

}  // namespace

void make_safe_folder(const std::string& path, const Trust& trust) {
    for (int attempt = 0; attempt < 20; ++attempt) {
        const std::optional<std::string> end = Walk(trust, true).follow("/", absolute_path(path));
        const std::optional<Status> status = end ? status_of(*end) : std::nullopt;
        if (status && S_ISDIR(status->st_mode)) return;
        if (status) throw Error::from_errno("create the directory " + path, ENOTDIR);
    }
    throw Error::from_errno("create the directory " + path, ENOENT);
}

void require_safe_folder(const std::string& path, const Trust& trust) {
    Walk(trust, false).follow("/", absolute_path(path));
}

bool is_safe_folder(const std::string& path, const Trust& trust) {
    return !catch_error([&] { require_safe_folder(path, trust); });
}

bool everyone_may_write(const std::string& folder) {
    Status status{};
    return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && (status.st_mode & S_IWOTH) != 0;
}

}  // namespace blocksmith
