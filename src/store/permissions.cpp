#include "store/permissions.hpp"

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/safe_folders.hpp"

#include <grp.h>
#include <unistd.h>

#include <cerrno>

namespace blocksmith::store {
namespace {

void add_mode(const std::string& path, mode_t bits) {
    if (const mode_t mode = status_of(path).st_mode; (mode & bits) != bits) set_mode(path, mode | bits);
}

mode_t folder_bits(const Access& access) {
    return (access.set_gid ? S_ISGID : 0) | (access.sticky ? S_ISVTX : 0);
}

struct Settler {
    explicit Settler(const Access& access)
        : takes_group(!access.group.empty()),
          readable((S_IRWXU | ~current_umask()) & (takes_group ? 0770 : 0777)),
          added(access.group_writable && !access.read_only ? S_IWGRP : 0),
          removed((access.read_only ? 0222 : 0022 & ~added) | (takes_group ? S_IRWXO : 0)),
          of_folders(access.set_gid ? S_ISGID : 0) {}

    /// Says whether it is a folder.
    bool settle_one(const std::string& path) const {
        struct stat status {};
        if (lstat(path.c_str(), &status) != 0) throw Error::from_errno("read " + path, errno);
        const bool regroups = takes_group && status.st_gid != getegid();
        if (regroups && lchown(path.c_str(), static_cast<uid_t>(-1), getegid()) != 0)
            throw Error::from_errno("change the group of " + path, errno);
        if (S_ISLNK(status.st_mode)) return false;
        const bool is_folder = S_ISDIR(status.st_mode);
        const bool runs = is_folder || (status.st_mode & S_IXUSR) != 0;
        const mode_t mode =
            (status.st_mode | ((runs ? 0555 : 0444) & readable) | added | (is_folder ? of_folders : 0)) & ~removed;
        if (mode != status.st_mode || regroups) set_mode(path, mode);
        return is_folder;
    }

    void settle(const std::string& path) const {
        if (!settle_one(path)) return;
        for (const std::string& name : list_directory(path)) settle(join_path(path, name));
    }

    bool takes_group;
    mode_t readable;
    mode_t added;
    mode_t removed;
    mode_t of_folders;
};

// Another member of the site's team may own some of these folders, and then has set the bits.
void mark_folders_above(const std::string& path, const std::string& top, mode_t bits) {
    for (std::string folder = parent_path(path); folder != top && is_within(folder, top); folder = parent_path(folder))
        catch_error([&] { add_mode(folder, bits); });
}

void make_marked(const std::string& folder, mode_t bits) {
    if (path_exists(folder)) return;
    make_marked(parent_path(folder), bits);
    make_directories(folder);
    add_mode(folder, bits);
}

}  // namespace

FileStatus status_of(const std::string& path) {
    FileStatus status{};
    return stat(path.c_str(), &status) == 0 ? status : FileStatus{};
}

FileStatus own_status_of(const std::string& path) {
    FileStatus status{};
    return lstat(path.c_str(), &status) == 0 ? status : FileStatus{};
}

void set_mode(const std::string& path, mode_t mode) {
    if (chmod(path.c_str(), mode) != 0) throw Error::from_errno("change the mode of " + path, errno);
}

mode_t current_umask() {
    const mode_t mask = umask(0);
    umask(mask);
    return mask;
}

Access access_of(const Settings& settings) {
    return {settings[setting::group], settings[setting::group_writable_installdir],
            settings[setting::read_only_installdir], settings[setting::set_gid_bit], settings[setting::sticky_bit]};
}

void use_umask(const Settings& settings) {
    if (settings.has(setting::umask)) umask(static_cast<mode_t>(std::stoul(settings[setting::umask], nullptr, 8)));
}

// Being a further group of the user's is not enough: in a rebuild's user namespace, files can only get the first.
void join_group(const std::string& name) {
    const group* found = getgrnam(name.c_str());
    if (!found) throw Error::input("there is no group '" + name + "' to own the install");
    if (setgid(found->gr_gid) == 0) return;
    throw Error::input("the install is to belong to the group '" + name + "', which is not your primary one")
        .with_suggestion("as a member, run newgrp " + shell_quote(name) + " first");
}

void make_site_folders(const Settings& settings) {
    if (settings.has(setting::tmpdir)) make_safe_folder(settings[setting::tmpdir], {settings.software_path()});
    const mode_t bits = folder_bits(access_of(settings));
    if (bits == 0) return;
    make_marked(settings.software_path(), bits);
    make_marked(settings.all_modules_path(), bits);
    // Sources may be kept where this user only reads.
    catch_error([&] { make_marked(settings.source_paths().front(), bits); });
}

void settle_permissions(const std::string& install_dir, const Access& access) {
    make_directories(install_dir);
    const Settler settler(access);
    settler.settle_one(install_dir);
    add_mode(install_dir, S_IWUSR);
    for (const std::string& name : list_directory(install_dir)) {
        if (name != ".blocksmith") settler.settle(join_path(install_dir, name));
    }
}

void close_to_others(const std::string& folder, const Access& access, bool also_to_group) {
    const bool takes_group = !access.group.empty();
    const mode_t closed = S_IRWXO | (also_to_group ? S_IRWXG : 0);
    if (!also_to_group && !takes_group && (current_umask() & S_IXOTH) == 0) return;
    const FileStatus status = own_status_of(folder);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid()) return;
    if ((status.st_mode & closed) != 0) set_mode(folder, status.st_mode & ~closed);
    if (takes_group && status.st_gid != getegid() && lchown(folder.c_str(), static_cast<uid_t>(-1), getegid()) != 0)
        throw Error::from_errno("change the group of " + folder, errno);
}

void seal(const Place& place, const Settings& settings, const Access& access) {
    const Settler settler(access);
    if (path_exists(place.record_dir())) settler.settle(place.record_dir());
    if (access.read_only) settler.settle_one(place.install_dir);
    const mode_t bits = folder_bits(access);
    if (bits == 0) return;
    add_mode(place.install_dir, bits);
    mark_folders_above(place.install_dir, place.software_path, bits);
    for (const std::string& file : {place.module_file, place.class_link})
        mark_folders_above(file, settings.modules_path(), bits);
}

void while_writable(const std::string& folder, const std::function<void()>& work) {
    const FileStatus status = status_of(folder);
    if (status.st_mode == 0 || (status.st_mode & S_IWUSR) != 0) return work();
    add_mode(folder, S_IWUSR);
    const std::optional<Error> failure = catch_error(work);
    for (const std::string& name : list_directory(folder)) {
        if (is_file(join_path(folder, name))) chmod(join_path(folder, name).c_str(), status.st_mode & 0444);
    }
    chmod(folder.c_str(), status.st_mode);
    if (failure) throw Error(*failure);
}

void make_loadable(const std::string& module_file) {
    if (geteuid() != 0) return;
    add_mode(module_file, S_IRGRP | S_IROTH);
    add_mode(parent_path(module_file), S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH);
}

}  // namespace blocksmith::store
