#pragma once

#include "store/lock.hpp"
#include "store/place.hpp"

namespace blocksmith::store {

/// From --wait-on-lock-limit and --waive.
LockTerms lock_terms_of(const Settings& settings);

/// Keeps both Blocksmith and EasyBuild away from an install. EasyBuild's lock is a folder, and it only asks whether the
/// path exists. We put a link to our lock file there, which also tells whose it is after a kill.
class InstallLock {
public:
    static std::optional<InstallLock> try_take(const Place& place);
    static InstallLock take(const Place& place, const WaitNotice& waiting, const LockTerms& terms);

    InstallLock(InstallLock&& other) noexcept;
    ~InstallLock();

private:
    explicit InstallLock(Lock lock) : lock_(std::move(lock)) {}
    bool exclude_easybuild(const Place& place, const LockTerms& terms);

    Lock lock_;
    std::string link_;
};

/// Whether either tool is at work there, or was killed at it.
bool is_busy(const Place& place);
/// Removes the links of ours that keep EasyBuild out although their holders are dead.
void release_dead_links(const std::string& software_path, const std::string& locks_dir);

struct RunningBuild {
    std::string install;  ///< its path under the software's folder
    LockHolder holder;
};

/// All but that of `own`, whose lock this process may hold.
std::vector<RunningBuild> running_builds(const Place& own);

}  // namespace blocksmith::store
