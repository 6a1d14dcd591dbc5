#include "store/private_view.hpp"

#include "system/error.hpp"
#include "system/files.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

namespace blocksmith::store {
namespace {

void write_setting(const char* path, const std::string& text) {
    write_all(open_file(path, O_WRONLY).get(), text, path);
}

void enter_mount_namespace() {
    if (unshare(CLONE_NEWNS) != 0) {
        const std::string user = std::to_string(geteuid()), group = std::to_string(getegid());
        // Ubuntu lets a process into a user namespace and then refuses it everything, with no way back.
        if (try_read_file("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1\n") {
            throw Error::failure("AppArmor restricts user namespaces");
        }
        if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) throw Error::from_errno("create a mount namespace", errno);
        write_setting("/proc/self/setgroups", "deny");
        write_setting("/proc/self/uid_map", user + " " + user + " 1");
        write_setting("/proc/self/gid_map", group + " " + group + " 1");
    }
    // As a slave we still see what the automounter mounts later.
    if (mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0)
        throw Error::from_errno("make mounts private", errno);
}

void bind_mount(const std::string& from, const std::string& to, unsigned long flags) {
    if (mount(from.c_str(), to.c_str(), nullptr, MS_BIND | flags, nullptr) != 0)
        throw Error::from_errno("mount " + to, errno);
}

}  // namespace

std::optional<std::string> enter_private_view(const std::string& install_dir, const std::string& staging) {
    const std::string parent = parent_path(install_dir);
    bool mounted = false;
    const auto failure = catch_error([&] {
        enter_mount_namespace();
        const Strings versions = list_directory(parent);
        const Descriptor covered = open_file(parent, O_PATH | O_DIRECTORY);
        make_directories(staging);
        for (const std::string& name : versions) {
            const std::string neighbour = join_path(parent, name);
            // Files and links come along as hard links, so that the build can use and replace them.
            if (is_symlink(neighbour) || !is_directory(neighbour)) {
                if (link(neighbour.c_str(), join_path(staging, name).c_str()) != 0)
                    throw Error::from_errno("link " + neighbour, errno);
            }
        }
        bind_mount(staging, parent, 0);
        mounted = true;
        // Mounted after the parent, so that one unmount takes them all away, and none is ever seen under `staging`.
        for (const std::string& version : versions) {
            const std::string real = "/proc/self/fd/" + std::to_string(covered.get()) + "/" + version;
            if (version == base_name(install_dir) || version.starts_with('.') ||
                path_exists(join_path(parent, version)) || !is_directory(real))
                continue;
            make_directories(join_path(parent, version));
            bind_mount(real, join_path(parent, version), MS_REC);
        }
    });
    if (!failure) return std::nullopt;
    if (mounted) leave_private_view(install_dir);
    return failure->message;
}

void leave_private_view(const std::string& install_dir) {
    const std::string parent = parent_path(install_dir);
    if (umount2(parent.c_str(), MNT_DETACH) != 0) throw Error::from_errno("unmount " + parent, errno);
}

}  // namespace blocksmith::store
