#pragma once

#include "cli/changes.hpp"

namespace blocksmith::cli {

/// What `test-pr` does on this node once it has the files. `given` has the number as its first operand.
ExitStatus test_changes(const Invocation& given, const Changes& changes);
/// `test-pr --job`: one job for each node type, since a scratch prefix may be on a node's own disk.
ExitStatus submit_test(const Invocation& given, const Changes& changes);

}  // namespace blocksmith::cli
