#pragma once

#include "engine/job/installed.hpp"
#include "engine/steps/unit.hpp"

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

/// How many of the recipe's postinstallcmds the install has had.
std::size_t commands_done(const Unit& package, const Installed& installed);

}  // namespace blocksmith::engine
