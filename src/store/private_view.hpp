#pragma once

#include <optional>
#include <string>

namespace blocksmith::store {

/// Makes this process and its children see `staging` in place of the folder above `install_dir`, with the other
/// versions still there. So a replacement is built at its final path while everyone else uses the old install.
/// The parent is what is replaced, because builds remove their prefix. The process must have no threads.
/// Returns the cause if mount namespaces are not to be had.
std::optional<std::string> enter_private_view(const std::string& install_dir, const std::string& staging);

void leave_private_view(const std::string& install_dir);

}  // namespace blocksmith::store
