#pragma once

#include "schedule/workers/worker_client.hpp"

namespace blocksmith::schedule {

using Delivery = std::function<void()>;

/// Calls `work` for each index below `count`, with a few workers that each plan many packages. What it returns is
/// called in the order of the indices, one at a time. The first error stops the rest, and is thrown.
/// `workers` says how many, for work that is not bound by the cores.
void share_among_workers(std::size_t count, const WorkerSetup& worker_setup,
                         const std::function<Delivery(Worker& worker, std::size_t index)>& work,
                         std::size_t workers = 0);

}  // namespace blocksmith::schedule
