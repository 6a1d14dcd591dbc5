#pragma once

#include "system/clock.hpp"
#include "system/process.hpp"

#include <set>

namespace blocksmith {

/// A started process and its group: what run_command and Peer share.
class Child {
public:
    /// `output`, `errors` and `link`, unless it is -1, become its descriptors 1, 2 and 3.
    Child(const Command& command, int output, int errors, int link = -1);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    /// Kills the group, unless wait() was called.
    ~Child();

    int id() const { return pid_; }
    /// When the command's time is up.
    Deadline time_limit() const { return time_limit_; }
    /// It stays a zombie until wait(), so that its group's number cannot go to a stranger.
    bool has_exited() const;
    /// Sleeps until the child exits, one of the descriptors can be read or the deadline passes; maybe not so long.
    void sleep(const std::vector<int>& descriptors, Deadline deadline) const;
    /// Sends a signal to the child, or to all of its group.
    void signal(int number) const;
    void signal_group(int number) const;
    Exit wait();

private:
    int pid_ = -1;
    Descriptor exit_notice_;
    Deadline time_limit_;
    std::optional<Exit> exit_;
};

/// The ids of the Child objects that exist. No other is started while `look` runs.
void with_own_children(const std::function<void(const std::set<int>& ids)>& look);

}  // namespace blocksmith
