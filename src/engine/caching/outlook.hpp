#pragma once

#include <blocksmith/fields.hpp>

namespace blocksmith::engine {

/// What the caches would do for a package that is yet to be installed.
struct CacheOutlook {
    std::string key;   ///< empty if it is not known
    std::string from;  ///< the cache that would restore it; empty if it would be built
    Strings why_not;   ///< for a near miss, what differs
    Strings refusals;  ///< as in cache::Lookup
    bool is_prebuilt = false;
    std::string identity;  ///< what the keys of its dependents will have for it
    Strings loads;
    BLOCKSMITH_FIELDS(key, from, why_not, refusals, is_prebuilt, identity, loads)
};

/// By module.
using CacheOutlooks = std::map<std::string, CacheOutlook>;

}  // namespace blocksmith::engine
