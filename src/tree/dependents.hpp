#pragma once

#include "tree/inventory.hpp"

#include <functional>

namespace blocksmith::tree {

struct Dependent {
    std::string module;          ///< a path if it is in another tree
    std::string need;            ///< through which it was reached
    bool only_to_build = false;  ///< that was a build dependency
};

/// All that loads or links one of `modules`, or had it as a build dependency, and so on upwards; the nearest first.
/// `build_dependencies` gives those of an install that has no record.
std::vector<Dependent> all_dependents(const Inventory& inventory, const Strings& modules,
                                      const std::function<Strings(const Install&)>& build_dependencies);

}  // namespace blocksmith::tree
