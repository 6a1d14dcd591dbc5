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

}  // namespace

void share_among_workers(std::size_t count, const WorkerSetup& worker_setup,
                         const std::function<Delivery(Worker&, std::size_t)>& work, std::size_t workers) {
    const int given = worker_setup.settings[setting::parallel];
    const std::size_t cores = given > 0 ? given : std::clamp(std::thread::hardware_concurrency(), 1U, most_workers);
    if (workers == 0) workers = std::min(count / packages_per_worker, cores);
    std::mutex mutex;
    std::size_t taken = 0, delivered = 0;
    std::map<std::size_t, Delivery> waiting;
    std::optional<Error> failure;
    const auto serve = [&] {
        auto problem = catch_error([&] {
            Worker worker(worker_setup);
            for (std::unique_lock lock(mutex); !failure && taken < count;) {
                const std::size_t index = taken++;
                lock.unlock();
                Delivery delivery = work(worker, index);
                lock.lock();
                waiting.emplace(index, std::move(delivery));
                for (; waiting.contains(delivered); ++delivered) {
                    if (const Delivery next = std::move(waiting.extract(delivered).mapped())) next();
                }
            }
        });
        const std::lock_guard lock(mutex);
        if (!failure) failure = std::move(problem);
    };
    // Threads of our own and not oneTBB's tasks, since each waits for a process.
    std::vector<std::thread> others(std::max<std::size_t>(std::min(workers, count), 1) - 1);
    for (std::thread& thread : others) thread = std::thread(serve);
    serve();
    for (std::thread& thread : others) thread.join();
    if (failure) throw Error(*failure);
}

}  // namespace blocksmith::schedule
