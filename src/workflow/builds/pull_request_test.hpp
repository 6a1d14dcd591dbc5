#pragma once

#include "cluster/order.hpp"
#include "workflow/recipes/revisions.hpp"

namespace blocksmith::workflow {

/// What `test-pr` does on this node once it has the files.
ExitStatus test_pull_request(const Invocation& given, const Revisions& revisions, const cluster::TestOptions& options);

}  // namespace blocksmith::workflow
