#pragma once

#include "cli/call/changes.hpp"

namespace blocksmith::cli {

/// What `test-pr` does on this node once it has the files. `given` has the number as its first operand.
ExitStatus test_changes(const Invocation& given, const Changes& changes);

}  // namespace blocksmith::cli
