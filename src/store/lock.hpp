#pragma once

#include "store/lock_holder.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <limits>

namespace blocksmith::store {

/// A holder is in doubt if nothing shows whether it lives: EasyBuild, or a process on a node whose locks are local.
struct LockTerms {
    double seconds_for_doubt = std::numeric_limits<double>::infinity();  ///< after which take() refuses
    bool overrides_doubt = false;                                        ///< such a holder is taken for dead
    bool frees_space = false;  ///< a disk that is too full for a lock file does not stop the work
    Strings used_modules;      ///< what must not be uninstalled meanwhile
};

using WaitNotice = std::function<void(const std::string& holder)>;

/// A file with an fcntl lock. It excludes other nodes whether or not that lock reaches them, but no other threads.
class Lock {
public:
    /// Nothing if another process holds it, or may.
    static std::optional<Lock> try_take(const std::string& path, const LockTerms& terms = {});
    /// Calls `waiting` once, with the holder's host and process, if it has to wait.
    static Lock take(const std::string& path, const WaitNotice& waiting, const LockTerms& terms = {});
    /// Changes nothing. Not for a lock that this process holds, which it would lose.
    static std::optional<LockHolder> holder_of(const std::string& path);

    Lock(Lock&&) = default;
    ~Lock();

private:
    Lock(std::string path, Descriptor file) : path_(std::move(path)), file_(std::move(file)) {}

    std::string path_;
    Descriptor file_;
};

/// The refusal `locked`, for a holder in doubt.
Error refusal_of_lock(const std::string& path, const std::string& holder);
/// Whether the disk or the quota is full.
bool is_lack_of_space(const Error& error);

}  // namespace blocksmith::store
