#pragma once

#include "system/environment.hpp"

#include <optional>

namespace blocksmith::lmod {

/// The environment as if Lmod had found in the tree `to` what it loaded from `from`, with `from` never on MODULEPATH.
/// Nothing if `from` has left any trace that is not known to be Lmod's bookkeeping.
std::optional<Environment> relocated(Environment loaded, const std::string& from, const std::string& to);

}  // namespace blocksmith::lmod
