#pragma once

#include "engine/actions/action.hpp"
#include "engine/job/share.hpp"
#include "system/jobserver.hpp"

namespace blocksmith::engine {

/// One action's share of the run's budget, and its command and thread limits as they fit that share.
class CoreReservation {
public:
    /// Waits for the share. `action` has a command, with the `_needs` that thread_variables() gives it.
    CoreReservation(const Resources& resources, const Action& action, Environment environment);

    const std::string& command() const { return command_; }
    const Environment& environment() const { return environment_; }
    double seconds_waited() const { return seconds_waited_; }
    /// For Command::descriptors.
    std::vector<int> descriptors() const { return jobserver_ ? jobserver_->descriptors() : std::vector<int>(); }

private:
    std::string command_;
    Environment environment_;
    double seconds_waited_ = 0;
    std::optional<Share> share_;
    std::optional<JobserverAccess> jobserver_;
};

}  // namespace blocksmith::engine
