#pragma once

#include "report/build_result.hpp"
#include "schedule/workers/worker_client.hpp"
#include "system/signals.hpp"

namespace blocksmith::schedule {

/// Has `worker` install one package, and ends it. If it dies, this ends what it left running and puts the install tree
/// right. Many threads may call this at once.
report::BuildResult build_package(Worker& worker, const engine::Job& job, const std::string& run_folder,
                                  const Listener& listen, const Orphans& orphans);

}  // namespace blocksmith::schedule
