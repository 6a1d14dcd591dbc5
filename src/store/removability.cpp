
#include "store/permissions.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <pwd.h>
#include <unistd.h>

#include <cerrno>

namespace blocksmith::store {
namespace {

// Its owner can always open a folder. In a sticky one, others remove only what is theirs.
bool may_unlink(const std::string& path) {
    const FileStatus folder = status_of(parent_path(path));
    if (folder.st_mode == 0 || folder.st_uid == geteuid()) return true;
    FileStatus entry{};
    if (lstat(path.c_str(), &entry) != 0) return errno == ENOENT;
    return access(parent_path(path).c_str(), W_OK) == 0 &&
           ((folder.st_mode & S_ISVTX) == 0 || entry.st_uid == geteuid());
}

/// The first folder that keeps this user from removing `path` with all that is in it.
std::string obstacle_to_removing(const std::string& path) {
    if (!may_unlink(path)) return parent_path(path);
    const FileStatus status = own_status_of(path);
    if (!S_ISDIR(status.st_mode)) return {};
    if (access(path.c_str(), R_OK | X_OK) != 0) return status.st_uid == geteuid() ? "" : path;
    for (const std::string& name : list_directory(path)) {
        if (std::string obstacle = obstacle_to_removing(join_path(path, name)); !obstacle.empty()) return obstacle;
    }
    return {};
}

}  // namespace

void require_removable(const Place& place) {
    if (geteuid() == 0) return;
    for (const std::string& path : {place.install_dir, place.module_file}) {
        const std::string folder = obstacle_to_removing(path);
        struct stat status {};
        if (folder.empty() || stat(folder.c_str(), &status) != 0) continue;
        const passwd* owner = getpwuid(status.st_uid);
        const std::string name = owner ? owner->pw_name : "the user " + std::to_string(status.st_uid);
        throw Error::failure(
            join({"you may not remove ", path, ", since the directory ", folder, " belongs to ", name}, ""))
            .with_suggestion("its owner can; a team shares installs with group-writable-installdir and the umask 002");
    }
}

}  // namespace blocksmith::store
