#pragma once

#include "engine/job/installed.hpp"
#include "engine/steps/runner.hpp"

// What is special about adding extensions to an install, and about writing only its module.

namespace blocksmith::engine {

/// Whether the install has this version of the extension, and its exts_filter passes. False if it has no filter, or if
/// the executor only records.
bool is_installed_already(Runner& runner, Unit& extension, const std::optional<Installed>& installed);

/// Leaves the actions of `postproc` that can be repeated on an install, and that new files need too, and
/// the postinstallcmds after those that are done.
void keep_repeatable_or_new(Actions& actions, std::size_t commands_done);

}  // namespace blocksmith::engine
