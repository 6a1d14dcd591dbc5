#pragma once

#include "schedule/workers/worker_client.hpp"
#include "system/clock.hpp"

#include <memory>

namespace blocksmith::schedule {

/// A worker that has built nothing yet, kept ready so that the next package need not wait for a process to start.
class SpareWorker {
public:
    explicit SpareWorker(const WorkerSetup& worker_setup) : worker_setup_(worker_setup) {}

    /// The one that the next package gets.
    Worker& get() {
        drop_if_stale();
        if (!worker_) {
            worker_ = std::make_unique<Worker>(worker_setup_);
            expiry_ = Deadline::in(seconds_fresh);
        }
        return *worker_;
    }
    std::unique_ptr<Worker> take() {
        get();
        return std::move(worker_);
    }
    void drop_if_stale() {
        if (expiry_.has_passed()) worker_.reset();
    }

private:
    // A record names the plugins as they are when its build starts, so they must not have been loaded long before.
    // After a longer build, the start of a process does not matter.
    static constexpr double seconds_fresh = 2;

    const WorkerSetup& worker_setup_;
    std::unique_ptr<Worker> worker_;
    Deadline expiry_ = Deadline::never();
};

}  // namespace blocksmith::schedule
