#pragma once

#include <string>

namespace blocksmith::store {

/// Lets everyone whom the umask admits read the install, and run what its owner can; nobody else may write to it.
void settle_permissions(const std::string& install_dir);

/// For root, Lmod passes over a module unless everyone can read it and its folder.
void make_loadable(const std::string& module_file);

}  // namespace blocksmith::store
