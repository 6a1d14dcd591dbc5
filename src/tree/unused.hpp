#pragma once

#include "tree/origin.hpp"
#include "tree/usage.hpp"

namespace blocksmith::tree {

struct Unused {
    /// No module outside these needs one of them.
    std::set<std::string> modules;
    /// Those that would be unused but for a doubt, each with it. What they need counts as used.
    std::map<std::string, std::string> not_judged;
    std::map<std::string, Strings> used_to_build;  ///< by the build dependency
    Strings notes;
};

/// The build dependencies, and what they load, that no other module needs.
Unused find_unused(const Inventory& inventory, const recipe::ReadOptions& options);
/// What nobody has loaded, and no loaded module needs.
Unused find_unused(const Inventory& inventory, const Usage& usage);

}  // namespace blocksmith::tree
