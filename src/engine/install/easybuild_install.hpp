#pragma once

#include "engine/install/install.hpp"

namespace blocksmith::engine {

/// install_package(), unless --fallback-to-easybuild hands the package over. Then EasyBuild builds it under the same
/// lock and transaction.
report::BuildResult install_or_hand_over(const Job& job, const Resources& resources, const Notify& notify);

}  // namespace blocksmith::engine
