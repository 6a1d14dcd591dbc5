#pragma once

#include "report/report.hpp"
#include "schedule/workers/worker_client.hpp"
#include "system/signals.hpp"

namespace blocksmith::schedule {

/// Has `worker` install one package, and ends it. If it dies, this ends what it left running and puts the install tree
/// right. Many threads may call this at once.
report::Build build_package(Worker& worker, const engine::Job& job, const Listener& listen, const Orphans& orphans);

}  // namespace blocksmith::schedule
