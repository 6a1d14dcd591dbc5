#include "store/lock_holder.hpp"

#include "store/stragglers.hpp"
#include "system/files.hpp"

#include <unistd.h>

#include <array>

namespace blocksmith::store {
namespace {

std::string host_name() {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    return host.data();
}

std::string own_process_space() {
    std::array<char, 64> space{};
    const auto boot = try_read_file("/proc/sys/kernel/random/boot_id");
    if (!boot || readlink("/proc/self/ns/pid", space.data(), space.size() - 1) < 0) return {};
    return std::string(trim(*boot)) + " " + space.data();
}

bool locks_all_nodes_here(const std::string& path) {
    return locks_all_nodes(real_path(path), try_read_file("/proc/self/mountinfo").value_or(""));
}

// Any other is taken for local, as BeeGFS is by default.
bool shares_locks(const std::string& type, const Strings& options) {
    if (type == "lustre") return contains(options, "flock");
    if (type != "nfs" && type != "nfs4") return type == "gpfs" || type == "ceph";
    return !contains(options, "nolock") && !contains(options, "local_lock=all") &&
           !contains(options, "local_lock=posix");
}

}  // namespace

LockHolder LockHolder::this_process(const std::string& lock_file, Strings used_modules) {
    return {"process " + std::to_string(getpid()) + " on " + host_name(),
            process_mark(),
            own_process_space(),
            locks_all_nodes_here(lock_file),
            real_path(lock_file),
            std::move(used_modules)};
}

LockHolder LockHolder::from_text(const std::string& text) {
    Strings lines = split(text, '\n');
    lines.resize(6);
    return {lines[0], lines[1], lines[2], lines[3] != "local", lines[4], split_words(lines[5])};
}

std::string LockHolder::text() const {
    return join(
        {name, mark, process_space, locks_all_nodes ? "shared" : "local", lock_file, join(used_modules, " "), ""},
        "\n");
}

Liveness liveness_of(const LockHolder& holder, const std::string& lock_file) {
    if (holder.name.empty() || holder.mark == process_mark()) return Liveness::dead;
    const bool is_visible = !holder.process_space.empty() && holder.process_space == own_process_space();
    if (is_visible && holder.lock_file == real_path(lock_file) && is_running(holder.mark)) return Liveness::alive;
    if (is_visible || holder.name.ends_with(" on " + host_name())) return Liveness::dead;
    return holder.locks_all_nodes && locks_all_nodes_here(lock_file) ? Liveness::dead : Liveness::unknown;
}

bool locks_all_nodes(const std::string& path, const std::string& mount_info) {
    std::size_t longest = 0;
    bool is_shared = false;
    for (const std::string& line : split(mount_info, '\n')) {
        // "id parent device root POINT options ... - TYPE source OPTIONS"
        const std::size_t dash = line.find(" - ");
        if (dash == std::string::npos) continue;
        const Strings mount = split_words(line.substr(0, dash)), system = split_words(line.substr(dash + 3));
        if (mount.size() < 5 || system.empty()) continue;
        const std::string point = replace_all(mount[4], "\\040", " ");
        if (!is_within(path, point) || point.size() < longest) continue;
        longest = point.size();
        is_shared = shares_locks(system.front(), split(system.back(), ','));
    }
    return is_shared;
}

}  // namespace blocksmith::store
