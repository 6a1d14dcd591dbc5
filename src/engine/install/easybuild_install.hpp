#pragma once

#include "engine/job/job.hpp"
#include "engine/job/resources.hpp"

namespace blocksmith::engine {

/// install_package(), unless --fallback-to-easybuild hands the package over. Then EasyBuild builds it under the same
/// lock and transaction, and the result has the same shape.
Value install_or_hand_over(const Job& job, const Resources& resources, const Notify& notify);

}  // namespace blocksmith::engine
