#pragma once

#include "plan/plan.hpp"

namespace blocksmith::plan {

/// Two modules of one name that loading a node's module would both load.
struct Conflict {
    std::size_t node;  ///< it has a package
    std::string name;
    Strings first, second;  ///< the chains of modules, from the node's down
    bool certain;  ///< false if a chain has a load that an installed module's file makes only under a condition
};

/// Each pair once, at the lowest node in which they meet.
std::vector<Conflict> find_conflicts(const Plan& plan, const resolve::ModuleTree& modules);

}  // namespace blocksmith::plan
