#pragma once

#include "system/deadline.hpp"
#include "system/files.hpp"

#include <mutex>

namespace blocksmith::schedule {

/// Lets other threads have work done by the one that owns a run's state.
class Mailbox {
public:
    Mailbox();

    void post(std::function<void()> work);
    /// Waits for a post, for one of the descriptors or for the deadline, and then does all that was posted, in order.
    void serve(const std::vector<int>& descriptors, Deadline deadline);

private:
    Descriptor bell_;
    std::mutex mutex_;
    std::vector<std::function<void()>> posted_;
};

}  // namespace blocksmith::schedule
