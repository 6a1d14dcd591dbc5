#pragma once

#include "settings/settings.hpp"
#include "system/finding.hpp"

namespace blocksmith {

/// As in EasyBuild, installpath-software wins over installpath and that over the prefix, from any layer. So a trial
/// with --prefix would go into production. An error for each such pair in which the stronger layer loses.
Findings check_overridden_places(const Settings& settings, const std::string& home);

}  // namespace blocksmith
