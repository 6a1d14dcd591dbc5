#pragma once

#include "resolve/options.hpp"
#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

/// `options` with what easyconfigs get from this invocation: its environment, and Python for those that need it.
resolve::Options with_python_easyconfigs(const Invocation& invocation, resolve::Options options);

}  // namespace blocksmith::workflow
