#include "schedule/workers/worker_pool.hpp"

#include "system/error.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>

namespace blocksmith::schedule {
namespace {

constexpr std::size_t packages_per_worker = 32;  // a worker takes as long to start as a few packages to plan
constexpr unsigned most_workers = 16;

class Queue {
public:
    explicit Queue(std::size_t count) : count_(count) {}

    std::optional<std::size_t> take() {
        const std::lock_guard lock(mutex_);
        return failure_ || taken_ == count_ ? std::nullopt : std::optional(taken_++);
    }

    void deliver(std::size_t index, Delivery delivery) {
        const std::lock_guard lock(mutex_);
        waiting_.emplace(index, std::move(delivery));
        for (; !waiting_.empty() && waiting_.begin()->first == delivered_; ++delivered_) {
            if (const Delivery next = std::move(waiting_.extract(delivered_).mapped())) next();
        }
    }

    void fail(Error error) {
        const std::lock_guard lock(mutex_);
        if (!failure_) failure_ = std::move(error);
    }

    const std::optional<Error>& failure() const { return failure_; }

private:
    std::mutex mutex_;
    const std::size_t count_;
    std::size_t taken_ = 0;
    std::size_t delivered_ = 0;
    std::map<std::size_t, Delivery> waiting_;
    std::optional<Error> failure_;
};

}  // namespace

void share_among_workers(std::size_t count, const WorkerSetup& worker_setup,
                         const std::function<Delivery(Worker&, std::size_t)>& work, std::size_t workers) {
    const int given = worker_setup.settings[setting::parallel];
    const std::size_t cores = given > 0 ? given : std::clamp(std::thread::hardware_concurrency(), 1U, most_workers);
    if (workers == 0) workers = std::min(count / packages_per_worker, cores);
    Queue queue(count);
    const auto serve = [&] {
        auto failure = catch_error([&] {
            Worker worker(worker_setup);
            while (const auto index = queue.take()) queue.deliver(*index, work(worker, *index));
        });
        if (failure) queue.fail(std::move(*failure));
    };
    // Threads of our own and not oneTBB's tasks, since each waits for a process.
    std::vector<std::thread> others(std::max<std::size_t>(std::min(workers, count), 1) - 1);
    for (std::thread& thread : others) thread = std::thread(serve);
    serve();
    for (std::thread& thread : others) thread.join();
    if (queue.failure()) throw Error(*queue.failure());
}

}  // namespace blocksmith::schedule
