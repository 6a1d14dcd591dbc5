#pragma once

#include "engine/job/job.hpp"

namespace blocksmith::engine {

/// For reading the job's easyconfig again, or a copy of it. Python reads it only if it did so for the plan.
recipe::ReadOptions read_options_of(const Job& job);

}  // namespace blocksmith::engine
