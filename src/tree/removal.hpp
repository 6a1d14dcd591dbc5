#pragma once

#include "tree/inventory.hpp"

#include <functional>

namespace blocksmith::tree {

struct Removal {
    const Install* install;
    Strings kept;            ///< what someone added to the install: no record owns it
    std::int64_t files = 0;  ///< these two by its record
    std::int64_t bytes = 0;
};

/// In an order in which no module outlives what it needs. Throws an input error for an operand that is ambiguous, and a
/// failure if an install has no record or, without `with_dependents`, another module or a running build
/// needs it.
std::vector<Removal> plan_removals(const Inventory& inventory, const Strings& operands, bool with_dependents,
                                   const Settings& settings);

/// Waits for a build of the same module, which `waiting` is told of.
void carry_out(const Removal& removal, const Settings& settings,
               const std::function<void(const std::string& holder)>& waiting);

}  // namespace blocksmith::tree
