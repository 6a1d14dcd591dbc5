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

/// As Inventory::select(), but a name that could mean several modules is an input error, unless it has a `*`.
std::vector<const Install*> select_exactly(const Inventory& inventory, const Strings& operands);

/// What to do about a module that another one needs.
enum class IfNeeded {
    refuse,
    remove_dependents,
    keep,  ///< and so an install without a record, too
};

struct RemovalPlan {
    std::vector<Removal> removals;            ///< in an order in which no module outlives what it needs
    std::map<std::string, std::string> kept;  ///< why, by module
};

/// Throws a failure if an install has no record, or another module or a running build needs it.
RemovalPlan plan_removals(const Inventory& inventory, const std::vector<const Install*>& chosen, IfNeeded if_needed,
                          const Settings& settings);

/// Waits for a build of the same module, which `waiting` is told of.
void carry_out(const Removal& removal, const Settings& settings,
               const std::function<void(const std::string& holder)>& waiting);

}  // namespace blocksmith::tree
