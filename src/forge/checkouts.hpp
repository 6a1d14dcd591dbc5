#pragma once

#include "system/environment.hpp"

#include <functional>

namespace blocksmith::forge {

/// A folder under $TMPDIR with the files of `commit`, which stays until this process ends. The user's processes on one
/// host share it, and the last removes it. Its path is the same each time, so that a build can be resumed.
/// `fill` creates it, if no other process has.
std::string shared_checkout(const Environment& environment, const std::string& commit,
                            const std::function<void(const std::string& folder)>& fill);

}  // namespace blocksmith::forge
