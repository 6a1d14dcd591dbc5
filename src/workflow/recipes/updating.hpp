#pragma once

#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

/// --try-update-deps: the operands become ported copies, which have the toolchain of --try-toolchain.
Invocation with_updated_dependencies(const Invocation& given);

}  // namespace blocksmith::workflow
