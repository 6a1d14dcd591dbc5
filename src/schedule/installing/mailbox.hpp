#pragma once

#include "system/clock.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <mutex>

namespace blocksmith::schedule {

/// Lets other threads have work done by the one that owns a run's state.
class Mailbox {
public:
    Mailbox() : bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
        if (!bell_) throw Error::from_errno("prepare for workers' events", errno);
    }

    void post(std::function<void()> work) {
        const std::lock_guard lock(mutex_);
        posted_.push_back(std::move(work));
        eventfd_write(bell_.get(), 1);
    }
    /// Waits for a post, for one of the descriptors or for the deadline, and then does all that was posted, in order.
    void serve(const std::vector<int>& descriptors, Deadline deadline) {
        std::vector<pollfd> watched{{bell_.get(), POLLIN, 0}};
        for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN, 0});
        poll(watched.data(), watched.size(), deadline.milliseconds());
        std::vector<std::function<void()>> posted;
        {
            const std::lock_guard lock(mutex_);
            eventfd_t rings = 0;
            eventfd_read(bell_.get(), &rings);
            posted.swap(posted_);
        }
        for (const auto& work : posted) work();
    }

private:
    Descriptor bell_;
    std::mutex mutex_;
    std::vector<std::function<void()>> posted_;
};

}  // namespace blocksmith::schedule
