#pragma once

#include "tree/origin.hpp"

#include <set>

namespace blocksmith::tree {

struct Generation {
    std::set<std::string> modules;
    Strings notes;  ///< on what was left out
};

/// Each name is a toolchain, "foss/2021a", or the version of several, "2021a". It stands for those toolchains, the
/// subtoolchains that no other toolchain shares, and all that was built with any of them. Throws an input error if the
/// prefix has nothing of it.
Generation find_generation(const Inventory& inventory, const Strings& names, const recipe::ReadOptions& options);

}  // namespace blocksmith::tree
