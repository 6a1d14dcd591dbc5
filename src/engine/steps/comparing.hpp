#pragma once

#include "engine/job/installed.hpp"
#include "engine/steps/runner.hpp"

// A recipe, compared with the install that is there. Each difference that would make the result untrue is an error.

namespace blocksmith::engine {

/// A source without a checksum must be what it was. Call it after the fetch steps.
void compare_sources(Session& session, const Installed& installed);

/// For a new module over old files: it must name the versions that are there. `adds_missing` is true for --skip.
void compare_extensions(const Unit& package, const Installed& installed, bool adds_missing);

/// For --skip, which builds nothing again.
void compare_parameters(const Unit& package, const std::optional<Installed>& installed);

/// For --module-only, before it publishes the files of a build that failed its sanity check.
void compare_with_failed_build(const Unit& package, const Installed& built);

/// Whether the install has this version of the extension, and its exts_filter passes. False if it has no filter, or if
/// the executor only records.
bool is_installed_already(Runner& runner, Unit& extension, const std::optional<Installed>& installed);
/// Leaves the actions of `postproc` that can be repeated on an install, and that new files need too, and
/// the postinstallcmds that the install has not had.
void keep_repeatable_or_new(Actions& actions, const Unit& package, const std::optional<Installed>& installed);

}  // namespace blocksmith::engine
