#pragma once

#include "store/place.hpp"

namespace blocksmith::store {

/// One change to one install. Each move is written to a journal first, so that after a kill at any moment recover()
/// reaches the old state or the new one. The caller holds the place's lock.
class Transaction {
public:
    enum class Isolation { if_possible, none };

    /// An install that is there stays usable until the commit, if the process can have a mount namespace.
    Transaction(Place place, Isolation isolation);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    /// Restores the old state unless commit() was called.
    ~Transaction();

    /// Why the old install will be unavailable from clear_install_dir() on; empty if it will not.
    const std::string& downtime_cause() const { return downtime_cause_; }
    /// From here on nothing of the old install is at its path. Only the first call does anything.
    void clear_install_dir();
    /// Puts the new install and its module in place.
    void commit(const std::string& module_text);

private:
    void write_journal(const char* state, const Dict& more = {}) const;
    void leave_view();

    Place place_;
    bool had_install_;
    bool in_private_view_ = false;
    bool cleared_ = false;
    std::string downtime_cause_;
};

/// Finishes or undoes what a dead process left. The caller holds the place's lock.
void recover(const Place& place);
/// The same for every install of the tree whose lock is free. Returns their folders.
Strings recover_all(const std::string& software_path);

}  // namespace blocksmith::store
