#include "store/permissions.hpp"

#include "system/error.hpp"
#include "system/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace blocksmith::store {
namespace {

void add_mode(const std::string& path, mode_t bits) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 ||
        ((status.st_mode & bits) != bits && chmod(path.c_str(), status.st_mode | bits) != 0)) {
        throw Error::from_errno("change the mode of " + path, errno);
    }
}

void settle(const std::string& path, mode_t admitted) {
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0) throw Error::from_errno("read " + path, errno);
    if (S_ISLNK(status.st_mode)) return;
    const bool runs = S_ISDIR(status.st_mode) || (status.st_mode & S_IXUSR) != 0;
    const mode_t mode = (status.st_mode | ((runs ? 0555 : 0444) & admitted)) & ~mode_t{S_IWGRP | S_IWOTH};
    if (mode != status.st_mode && chmod(path.c_str(), mode) != 0)
        throw Error::from_errno("change the mode of " + path, errno);
    if (!S_ISDIR(status.st_mode)) return;
    for (const std::string& name : list_directory(path)) settle(join_path(path, name), admitted);
}

}  // namespace

void settle_permissions(const std::string& install_dir) {
    const mode_t mask = umask(0);
    umask(mask);
    make_directories(install_dir);
    settle(install_dir, S_IRWXU | ~mask);
    // The record goes in here, and a folder cannot be moved unless it can be written.
    add_mode(install_dir, S_IWUSR);
}

void make_loadable(const std::string& module_file) {
    if (geteuid() != 0) return;
    add_mode(module_file, S_IRGRP | S_IROTH);
    add_mode(parent_path(module_file), S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH);
}

}  // namespace blocksmith::store
