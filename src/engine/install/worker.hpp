#pragma once

#include "settings/installation.hpp"
#include "system/environment.hpp"

namespace blocksmith::engine {

/// The main function of a worker process: see protocol.hpp. It returns when the parent closes the connection.
void serve(const Installation& installation, const Environment& environment);

}  // namespace blocksmith::engine
