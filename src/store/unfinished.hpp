#pragma once

#include "store/place.hpp"

// What a build that failed, was killed or was stopped had put in its prefix. It waits out of sight for that build to
// be resumed. The caller holds the place's lock.

namespace blocksmith::store {

/// The prefix as that build left it; empty if nothing was kept.
std::string unfinished_install(const Place& place, const std::string& build_id);
/// The build whose prefix is kept; empty if there is none.
std::string unfinished_build(const Place& place);
/// Moves the staging folder out of sight.
void keep_unfinished(const Place& place, const std::string& build_id);
/// Moves it back to the staging folder.
void stage_unfinished(const Place& place, const std::string& build_id);
void discard_unfinished(const Place& place);

}  // namespace blocksmith::store
