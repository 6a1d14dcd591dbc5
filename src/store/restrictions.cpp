#include "store/restrictions.hpp"

#include "store/manifest.hpp"
#include "store/permissions.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <sys/xattr.h>

#include <set>

namespace blocksmith::store {
namespace {

mode_t closed_bits(mode_t mode, mode_t top) {
    mode_t closed = 0;
    for (const mode_t users : {S_IRWXG, S_IRWXO}) {
        const mode_t needed = top & users & (S_ISDIR(mode) ? 0555 : 0444);
        if ((top & users & 0111) != 0 && (mode & needed) != needed) closed |= users & ~mode;
    }
    return closed;
}

std::string acl_of(const std::string& path) {
    std::string bytes(4096, '\0');
    const ssize_t size = lgetxattr(path.c_str(), "system.posix_acl_access", bytes.data(), bytes.size());
    return size > 0 ? bytes.substr(0, static_cast<std::size_t>(size)) : "";
}

bool is_in_any(std::string path, const std::set<std::string>& paths) {
    while (!paths.contains(path) && contains(path, "/")) path = parent_path(path);
    return paths.contains(path);
}

}  // namespace

std::vector<Restriction> restrictions_in(const std::string& install_dir, const Additions& additions) {
    const FileStatus top = own_status_of(install_dir);
    if (!is_install(install_dir) || !S_ISDIR(top.st_mode)) return {};
    const std::set<std::string> added(additions.added.begin(), additions.added.end());
    const std::size_t inherited_acl = acl_of(install_dir).size();
    std::vector<Restriction> found;
    describe_files(install_dir, [&](const ManifestEntry& entry) {
        const std::string &path = entry.path, whole = join_path(install_dir, path);
        const bool is_directory = entry.type == FileType::directory;
        if ((!is_directory && entry.type != FileType::file) || is_cache(path) || is_within(path, "easybuild")) return;
        const mode_t mode = entry.mode | (is_directory ? S_IFDIR : 0);
        const mode_t closed = closed_bits(mode, top.st_mode);
        if (closed == 0) return;
        // An added directory counts, in case the new install has one of that name.
        if (!is_directory && is_in_any(path, added)) return;
        FileStatus status{};
        if (lstat(whole.c_str(), &status) != 0) return;
        const bool admits_own = status.st_gid != top.st_gid || acl_of(whole).size() > inherited_acl;
        found.push_back({path, closed, admits_own && (mode & S_IRWXG) != 0});
    });
    return found;
}

Strings restrict_alike(const std::vector<Restriction>& restrictions, const std::string& install_dir) {
    const std::string root = real_path(install_dir);
    Strings paths;
    for (const Restriction& restriction : restrictions) {
        const std::string path = real_path(join_path(root, restriction.path));
        const mode_t mode = status_of(path).st_mode;
        if (path == root || !is_within(path, root) || mode == 0) continue;
        set_mode(path, mode & ~(restriction.closed | (restriction.is_selective ? S_IRWXG : 0)));
        if (paths.empty() || !is_within(restriction.path, paths.back())) paths.push_back(restriction.path);
    }
    return paths;
}

}  // namespace blocksmith::store
