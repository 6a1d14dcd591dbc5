#pragma once

#include "store/additions.hpp"
#include "store/journal.hpp"
#include "store/private_view.hpp"
#include "store/recovery.hpp"

namespace blocksmith::store {

/// One change to one install. Each move is written to a journal first, so that after a kill at any moment recover()
/// reaches the old state or the new one. The caller holds the place's lock.
class Transaction {
public:
    /// What the new install starts as.
    enum class Start {
        empty,
        copy,        ///< of the old install, if there is one
        unfinished,  ///< what the build `build_id` left
        untouched,   ///< there is no new install: at most the module changes
    };

    struct Options {
        Start start = Start::empty;
        /// An install that is there stays usable until the commit, if the process can have a mount namespace.
        bool isolate = true;
        /// Without a commit, the prefix is kept under this name: see unfinished.hpp.
        std::string build_id;
        /// The old module loads software that lies elsewhere, so it can stay until the commit.
        bool spares_module = false;
        /// What the site has closed inside the old install is closed in the new one.
        bool keeps_restrictions = true;
    };

    Transaction(Place place, Options options);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    /// Restores the old state unless commit() was called.
    ~Transaction() {
        if (options_.start != Start::untouched) undo();
    }

    /// Why the old install will be unavailable from clear_install_dir() on; empty if it will not.
    const std::string& downtime_cause() const { return downtime_cause_; }
    /// Whether chgrp and ACLs fail in this process, although they work outside.
    bool lacks_other_groups() const { return view_.lacks_other_groups(); }
    /// From here on the install's path has what the new one starts as. Only the first call does anything.
    void clear_install_dir();
    /// For a builder that removes the old module at once: it is to see a copy, at `copy`. False if that cannot be.
    bool shield_module(const std::string& copy);
    /// Whether the install's path is the new one's by now.
    bool has_new_install() const { return cleared_; }
    /// Takes out of a copy what the site had added to the old install, or edited, so that no manifest claims it.
    void disown_additions();
    /// Puts the new install and its module in place. With a `backup`, the old one stays beside it under that name.
    /// What the site had added to it is carried over. Returns what the user should know of that.
    Strings commit(const std::string& module_text, const std::string& backup = {});

private:
    void begin();
    void note(Journal::State state) const { write_journal(place_, {state, options_.build_id}); }
    void undo();

    Place place_;
    Options options_;
    PrivateView view_;
    bool had_install_ = false;
    bool cleared_ = false;
    std::string downtime_cause_;
    std::vector<FileStamp> copied_additions_;
    Strings copied_edits_;
};

}  // namespace blocksmith::store
