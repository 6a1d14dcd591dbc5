#pragma once

#include <string>

// In a folder where everyone may write, such as /tmp or /dev/shm, anyone can have made the name that we are about to
// use, and can then swap what we put below it.

namespace blocksmith {

struct Trust {
    /// Whoever may write to this folder is trusted like this user and root: its owner, and its group if that may write.
    std::string tree;
    /// For the folders that are created elsewhere than in a folder of everyone's, before the umask.
    unsigned mode = 0777;
};

/// Creates the folder and those above it. What it creates in a folder of everyone's is closed to all who are not
/// trusted. Throws an input error if the way, with its links, leads through something of theirs in such a folder.
void make_safe_folder(const std::string& path, const Trust& trust = {});
/// The same check, as far as the way exists. Creates nothing.
void require_safe_folder(const std::string& path, const Trust& trust = {});
bool is_safe_folder(const std::string& path, const Trust& trust = {});

bool everyone_may_write(const std::string& folder);

}  // namespace blocksmith
