#pragma once

#include "settings/installation.hpp"
#include "system/environment.hpp"

// A worker reads one request a line from its parent, and answers each with events, of which `reply` is the last:
//   {request: "catalog", settings}             -> the easyblocks
//   {request: "explain" | "check" | "install", job}  -> see install.hpp; `check` leaves out all but the findings

namespace blocksmith::build {

/// The main function of a worker process. It returns when the parent closes the connection.
void serve(const Installation& installation, const Environment& environment);

}  // namespace blocksmith::build
