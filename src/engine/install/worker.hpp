#pragma once

#include "settings/installation.hpp"
#include "system/environment.hpp"

// A worker reads one request a line from its parent, and answers each with events, of which `reply` is the last:
//   {request: "catalog", settings}             -> the easyblocks
//   {request: "explain" | "check" | "install", job}  -> see install.hpp; `check` leaves out all but the findings
//   {request: "check_for_install", job}  -> as `check`, with `lacks_files`
//   {request: "fetch" | "fetch_missing" | "fetch_steps", job}  -> see fetch_only.hpp
// With a `run_folder`, an install also sends {event: "claim"} and reads the answer: see share.hpp.

namespace blocksmith::engine {

/// The main function of a worker process. It returns when the parent closes the connection.
void serve(const Installation& installation, const Environment& environment);

}  // namespace blocksmith::engine
