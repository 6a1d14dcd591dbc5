#pragma once

#include "engine/job/layout.hpp"
#include "engine/job/resources.hpp"
#include "report/build_result.hpp"

namespace blocksmith::engine {

/// --test-part. It takes no lock and changes no install: it only stores results, for --resume to find.
report::BuildResult run_test_part(const Job& job, const Resources& resources, const Notify& notify);

/// Moves them to the end of the build's log, which the install keeps.
void take_in_logs_of_parts(const Layout& layout);

}  // namespace blocksmith::engine
