#pragma once

#include "cli/command.hpp"
#include "tree/inventory.hpp"

// What list, verify and uninstall share.

namespace blocksmith::cli {

/// After finishing what a killed process left.
tree::Inventory take_inventory(const Invocation& invocation);

/// For an alias, the file that has its line. None if there is neither.
Value modulefile_of(const tree::Install& install);

}  // namespace blocksmith::cli
