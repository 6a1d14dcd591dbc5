#pragma once

#include "settings/settings.hpp"

// What builds that failed, were stopped or kept their build folder have left behind.

namespace blocksmith::tree {

struct Leftover {
    Strings folders;
    std::string top;   ///< the folders below it that become empty go too
    std::string lock;  ///< a build that uses the folders holds it
    double idle_days = 0;
    bool is_discarded = false;  ///< the rest of an old install, which no age makes worth keeping
};

/// Only Blocksmith's own: a build folder counts if its .work folder stands beside it.
std::vector<Leftover> find_leftovers(const Settings& settings);

/// The size of its files, or nothing while a build uses it.
std::optional<std::int64_t> clear(const Leftover& leftover, bool only_measure);

/// The size of all regular files below a folder. What cannot be read does not count.
std::int64_t bytes_under(const std::string& folder);

}  // namespace blocksmith::tree
