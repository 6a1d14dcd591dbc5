#pragma once

#include "tree/inventory.hpp"
#include "tree/usage_log.hpp"

namespace blocksmith::tree {

/// What a usage log says about the modules of one prefix.
struct Usage {
    Day since = 0;
    std::map<std::string, Day> last_loads;  ///< by module
    std::set<std::string> undated;          ///< modules that were loaded, but when is not known
    Strings gaps;                           ///< why loads may be missing
    Strings notes;
};

/// Throws an input error for a log by which everything would look unused: one that has no load, starts after `since`,
/// or has no load from this prefix since then.
Usage usage_of(const Inventory& inventory, const UsageLog& log, Day since, Day today);

}  // namespace blocksmith::tree
