#pragma once

#include <string>

namespace blocksmith::testing {

/// Makes CTest list the test as skipped, unless it fails. Catch2 2 has no way to say so.
void skip(const std::string& why);

}  // namespace blocksmith::testing
