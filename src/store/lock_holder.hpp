#pragma once

#include <blocksmith/value.hpp>

// A lock file says who holds it, since an fcntl lock may be local to a node: Lustre's localflock, NFS's nolock.

namespace blocksmith::store {

struct LockHolder {
    std::string name;           ///< "process 12 on node1"
    std::string mark;           ///< see stragglers.hpp
    std::string process_space;  ///< the boot and the namespace in which its process id has a meaning
    bool locks_all_nodes = true;
    std::string lock_file;  ///< which a copy of the file does not change
    Strings used_modules;

    static LockHolder this_process(const std::string& lock_file, Strings used_modules);
    static LockHolder from_text(const std::string& text);
    std::string text() const;
};

enum class Liveness { alive, dead, unknown };

/// Of the holder that a lock file names, while this node sees no fcntl lock on it.
Liveness liveness_of(const LockHolder& holder, const std::string& lock_file);

/// Whether fcntl locks on `path` hold on all nodes, by the text of /proc/self/mountinfo.
bool locks_all_nodes(const std::string& path, const std::string& mount_info);

}  // namespace blocksmith::store
