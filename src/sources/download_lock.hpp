#pragma once

#include "system/files.hpp"

namespace blocksmith::sources {

/// Makes other processes and threads, also on other nodes, wait while one downloads a file. It dies with its process.
class DownloadLock {
public:
    /// Creates the file's folder and waits. `waiting` is called about five times a second meanwhile.
    DownloadLock(const std::string& file, const std::function<void()>& waiting);
    DownloadLock(const DownloadLock&) = delete;
    DownloadLock& operator=(const DownloadLock&) = delete;
    ~DownloadLock();

    /// False where the file system has no locks, or the lock belongs to another user.
    bool is_held() const { return static_cast<bool>(lock_); }
    /// A hidden name beside the file that nobody else writes to. With the lock held, it is the same in every run.
    std::string draft_for(std::string_view url) const;

private:
    std::string stem_;
    std::string salt_;
    Descriptor lock_;
};

}  // namespace blocksmith::sources
