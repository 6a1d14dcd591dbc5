#pragma once

#include "store/place.hpp"

#include <sys/stat.h>

#include <functional>

namespace blocksmith::store {

using FileStatus = struct stat;

/// All zero if there is no such file. The second is of a link itself.
FileStatus status_of(const std::string& path);
FileStatus own_status_of(const std::string& path);
/// Throws if it cannot.
void set_mode(const std::string& path, mode_t mode);
mode_t current_umask();

/// Who may do what with an install, beyond what the umask says.
struct Access {
    std::string group;  ///< if set, it owns the files, and others get nothing
    bool group_writable = false;
    bool read_only = false;
    bool set_gid = false;
    bool sticky = false;
};

Access access_of(const Settings& settings);

/// Gives this process the site's umask, if it has one.
void use_umask(const Settings& settings);
/// Makes it this process's group. Throws if there is none of that name, or the user may not.
void join_group(const std::string& name);
/// Makes the folder of --tmpdir and, if new folders get special bits, the tops of the install tree.
void make_site_folders(const Settings& settings);

/// Lets everyone whom the umask and `access` admit read the install, and run what its owner can. The install's own
/// folder and that of its record stay writable, since the record is yet to be written and the install to be moved.
void settle_permissions(const std::string& install_dir, const Access& access = {});
/// Closes a folder to those whom the umask or the group keeps out, whatever mode a build has given it.
void close_to_others(const std::string& folder, const Access& access, bool also_to_group);
/// Does the rest once the install is published: its folder, its record, and the folders above it and its module.
void seal(const Place& place, const Settings& settings, const Access& access);

/// Runs `work` with a folder that may be read-only open to its owner, and puts its mode and its files' back.
void while_writable(const std::string& folder, const std::function<void()>& work);

/// For root, Lmod passes over a module unless everyone can read it and its folder.
void make_loadable(const std::string& module_file);

/// Throws unless this user could remove the install and its module, so that no change to a colleague's stops half-way.
void require_removable(const Place& place);

}  // namespace blocksmith::store
