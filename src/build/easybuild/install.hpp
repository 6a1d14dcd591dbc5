#pragma once

#include "build/job.hpp"
#include "build/resources.hpp"

namespace blocksmith::build {

/// install_package(), unless --fallback-to-easybuild hands the package over. Then EasyBuild builds it under the same
/// lock and transaction, and the result has the same shape.
Value install_or_hand_over(const Job& job, const Resources& resources, const Notify& notify);

}  // namespace blocksmith::build
