#include "forge/repository.hpp"

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/safe_folders.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <set>

namespace blocksmith::forge {
namespace {

// Each user of ROOT/COMMIT holds a shared lock on ROOT/COMMIT.users. Whoever adds or removes one holds ROOT/lock.

constexpr std::string_view users_ending = ".users";

/// Waits for it. A file system without locks gives none.
Descriptor lock_root(const std::string& root) {
    Descriptor file = open_file(root + "/lock", O_RDWR | O_CREAT);
    while (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) sleep_interruptibly(0.05);
    return file;
}

/// Also what a killed process has left.
void remove_unused(const std::string& root) {
    for (const std::string& users : glob_paths(root, "*" + std::string(users_ending))) {
        const Descriptor file = open_file(users, O_RDWR);
        if (flock(file.get(), LOCK_EX | LOCK_NB) != 0) continue;
        const std::string folder = users.substr(0, users.size() - users_ending.size());
        // Moved away first, so that a kill leaves no half tree under a commit's name.
        remove_tree(folder + ".half");
        if (path_exists(folder)) rename_path(folder, folder + ".half");
        remove_tree(folder + ".half");
        remove_tree(users);
    }
}

/// The checkouts that this process uses.
struct Leases {
    std::map<std::string, Descriptor> by_folder;

    ~Leases() {
        std::set<std::string> roots;
        for (const auto& lease : by_folder) roots.insert(parent_path(lease.first));
        by_folder.clear();
        for (const std::string& root : roots) {
            catch_error([&] {
                const Descriptor lock = lock_root(root);
                remove_unused(root);
            });
        }
    }
};

// With the host's name, since $TMPDIR may be shared between nodes whose locks are not.
std::string make_root(const Environment& environment) {
    utsname names{};
    uname(&names);
    const std::string temporary = value_of(environment, "TMPDIR");
    std::string root =
        absolute_path(join_path(temporary.empty() ? "/tmp" : temporary,
                                "blocksmith-" + std::to_string(geteuid()) + "-" + names.nodename + "/trees"));
    make_safe_folder(root, {.mode = S_IRWXU});
    return root;
}

}  // namespace

std::string shared_checkout(const Environment& environment, const std::string& commit,
                            const std::function<void(const std::string& folder)>& fill) {
    static Leases leases;
    const std::string root = make_root(environment);
    std::string folder = join_path(root, commit);
    const Descriptor lock = lock_root(root);
    Descriptor users = open_file(folder + std::string(users_ending), O_RDWR | O_CREAT);
    flock(users.get(), LOCK_SH);
    leases.by_folder.insert_or_assign(folder, std::move(users));
    remove_unused(root);
    if (!is_directory(folder)) {
        remove_tree(folder + ".half");
        fill(folder + ".half");
        rename_path(folder + ".half", folder);
    }
    return folder;
}

}  // namespace blocksmith::forge
