#pragma once

#include "host/host.hpp"
#include "settings/settings.hpp"

// Is an install still what was built, and does it work on this node?

namespace blocksmith::build {

/// Sorted: those that have a record, and those whose modulefile Blocksmith wrote, so that losing either is noticed.
Strings modules_to_verify(const Settings& settings);

/// {module, status, problems, not_run, files: {checked, missing, changed, added}, probes}, as docs/installs.md has it.
/// Whatever is wrong with the install is in the result.
Value verify_module(const std::string& module, const Settings& settings, const Environment& user,
                    const host::Host& node);

}  // namespace blocksmith::build
