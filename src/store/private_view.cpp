#include "store/private_view.hpp"

#include "store/moves.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <utility>

namespace fs = std::filesystem;

namespace blocksmith::store {
namespace {

void write_setting(const char* path, const std::string& text) {
    write_all(open_file(path, O_WRONLY).get(), text, path);
}

void enter_user_namespace() {
    const std::string user = std::to_string(geteuid()), group = std::to_string(getegid());
    // Ubuntu lets a process into a user namespace and then refuses it everything, with no way back.
    if (try_read_file("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1\n")
        throw Error::failure("AppArmor restricts user namespaces");
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) throw Error::from_errno("create a mount namespace", errno);
    write_setting("/proc/self/setgroups", "deny");
    write_setting("/proc/self/uid_map", user + " " + user + " 1");
    write_setting("/proc/self/gid_map", group + " " + group + " 1");
}

/// Says whether the user's other groups can still be named.
bool enter_mount_namespace() {
    const bool keeps_groups = unshare(CLONE_NEWNS) == 0 || enter_with_ownership_proxy(enter_user_namespace);
    // As a slave we still see what the automounter mounts later.
    if (mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0)
        throw Error::from_errno("make mounts private", errno);
    return keeps_groups;
}

void bind_mount(const std::string& from, const std::string& to, unsigned long flags) {
    if (mount(from.c_str(), to.c_str(), nullptr, MS_BIND | flags, nullptr) != 0)
        throw Error::from_errno("mount " + to, errno);
}

std::string identity_of(const std::string& path) {
    return is_symlink(path) ? "-> " + read_link(path) : inode_of(path);
}

}  // namespace

// In a child, since there is no way out of a namespace.
std::string obstacle_to_private_view() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error::from_errno("create a pipe", errno);
    const Descriptor answer(ends[0]);
    const pid_t child = fork();
    if (child == 0) {
        if (const auto failure = catch_error(enter_mount_namespace))
            catch_error([&] { write_all(ends[1], failure->message, "the pipe"); });
        _exit(0);
    }
    const int cause = errno;
    close(ends[1]);
    if (child < 0) throw Error::from_errno("start a process", cause);
    waitpid(child, nullptr, 0);
    std::array<char, 512> text{};
    return read(answer.get(), text.data(), text.size() - 1) > 0 ? text.data() : "";
}

// So that the build can use and replace it. The kernel refuses a hard link to another user's symbolic one.
void PrivateView::borrow(const std::string& name) {
    const std::string from = join_path(parent_path(install_dir_), name), to = join_path(staging_, name);
    if (is_symlink(from)) {
        std::filesystem::copy_symlink(from, to);
    } else if (::link(from.c_str(), to.c_str()) != 0) {
        throw Error::from_errno("link " + from, errno);
    }
    borrowed_[name] = identity_of(to);
}

std::string PrivateView::enter() {
    const std::string parent = parent_path(install_dir_);
    const auto failure = catch_error([&] {
        lacks_other_groups_ = !enter_mount_namespace();
        Strings neighbours = list_directory(parent);
        std::erase(neighbours, base_name(install_dir_));
        const Descriptor covered = open_file(parent, O_PATH | O_DIRECTORY);
        make_directories(staging_);
        // A failed build's files leave the parent, which may be what keeps others out.
        if (const auto mode = fs::status(parent).permissions(); (mode & fs::perms::others_exec) == fs::perms::none)
            fs::permissions(staging_, fs::perms::others_all, fs::perm_options::remove);
        for (const std::string& name : neighbours) {
            if (const std::string path = join_path(parent, name); is_symlink(path) || is_file(path)) borrow(name);
        }
        bind_mount(staging_, parent, 0);
        is_entered_ = true;
        // Mounted after the parent, so that one unmount takes them all away, and none is ever seen under `staging`.
        for (const std::string& name : neighbours) {
            const std::string real = "/proc/self/fd/" + std::to_string(covered.get()) + "/" + name;
            if (name.starts_with('.') || path_exists(join_path(parent, name)) || !is_directory(real)) continue;
            make_directories(join_path(parent, name));
            bind_mount(real, join_path(parent, name), MS_REC);
        }
    });
    if (failure) leave();
    return failure ? failure->message : "";
}

void PrivateView::shield(const std::string& folder, const std::string& copy) {
    using std::filesystem::copy_options;
    make_directories(folder);
    std::filesystem::copy(folder + "/.", copy, copy_options::recursive | copy_options::copy_symlinks);
    bind_mount(copy, folder, 0);
    shielded_ = folder;
}

void PrivateView::show(const std::string& directory) const {
    make_directories(install_dir_);
    bind_mount(directory, install_dir_, MS_REC);
}

void PrivateView::leave() {
    if (!shielded_.empty() && umount2(shielded_.c_str(), MNT_DETACH) != 0)
        throw Error::from_errno("unmount " + shielded_, errno);
    shielded_.clear();
    const std::string parent = parent_path(install_dir_);
    if (is_entered_ && umount2(parent.c_str(), MNT_DETACH) != 0) throw Error::from_errno("unmount " + parent, errno);
    is_entered_ = false;
    // Others may have changed or removed the originals during the build.
    for (const auto& [name, identity] : std::exchange(borrowed_, {})) {
        if (const std::string path = join_path(staging_, name); identity_of(path) == identity) remove_tree(path);
    }
}

}  // namespace blocksmith::store
