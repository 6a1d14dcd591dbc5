#pragma once

#include "audit/versions.hpp"
#include "recipe/python/machine.hpp"
#include "store/place.hpp"

namespace blocksmith::audit {

/// What is in one install.
struct Holdings {
    std::vector<Package> packages;  ///< sorted
    Strings gaps;                   ///< why there may be more
};

/// From its record, or the easyconfig that EasyBuild kept, and from its files. Where the two differ, the files count.
/// Nothing is run, and what goes wrong is a gap. Thread-safe.
Holdings holdings_of(const store::Place& place, const recipe::ReadOptions& options);

}  // namespace blocksmith::audit
