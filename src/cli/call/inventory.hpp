#pragma once

#include "cli/command.hpp"
#include "tree/inventory.hpp"

// What list, verify and uninstall share.

namespace blocksmith::cli {

/// Says which changes to the tree are unfinished, and leaves them so.
tree::Inventory take_inventory(const Invocation& invocation);

/// For an alias, the file that has its line. None if there is neither.
Value modulefile_of(const tree::Install& install);

}  // namespace blocksmith::cli
