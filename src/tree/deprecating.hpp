#pragma once

#include "store/deprecation.hpp"
#include "store/lock.hpp"
#include "tree/inventory.hpp"

namespace blocksmith::tree {

std::optional<store::Deprecation> deprecation_of(const Inventory& inventory, const Install& install);

/// Why the module has no file of its own that could hold a notice; empty if it has.
std::string lack_of_modulefile(const Install& install);

/// Throws an input error unless users can load a module by this name that is none of `going`.
void check_successor(const Inventory& inventory, const std::string& successor,
                     const std::vector<const Install*>& going);

/// Without a `deprecation`, it takes the notice away. Waits for a build of the same module.
void deprecate(const Install& install, const std::optional<store::Deprecation>& deprecation, const Settings& settings,
               const store::WaitNotice& waiting);

}  // namespace blocksmith::tree
