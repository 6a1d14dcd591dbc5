#pragma once

#include "resolve/module_tree.hpp"

namespace blocksmith::resolve {

/// Whether the module exists, and so does its software. A module whose root is not named `install_subdir` is for
/// software that lies elsewhere, perhaps only on other nodes, and is taken at its word.
bool is_installed(const ModuleTree& modules, const std::string& module, const std::string& install_subdir);

}  // namespace blocksmith::resolve
