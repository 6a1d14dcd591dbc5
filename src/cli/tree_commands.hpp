#pragma once

#include "cli/command.hpp"
#include "tree/inventory.hpp"

// What list, verify, uninstall and clean share.

namespace blocksmith::cli {

/// After finishing what a killed process left.
tree::Inventory take_inventory(const Invocation& invocation);

/// For an alias, the file that has its line. None if there is neither.
Value modulefile_of(const tree::Install& install);

/// "1.4 GiB"
std::string size_text(std::int64_t bytes);

/// Prints the first few, each after `prefix`, and how many more there are.
void print_some(const std::string& prefix, const Strings& items);

}  // namespace blocksmith::cli
