#pragma once

#include "engine/actions/action.hpp"
#include "engine/job/job.hpp"
#include "engine/job/resources.hpp"
#include "sources/obtain.hpp"

namespace blocksmith::engine {

/// The file that the action asks for, and where to look for it.
sources::Source source_of(const action::Fetch& fetch);
sources::Places places_of(const Job& job);
/// Finds or downloads that file and verifies it. `notify` gets events of kind "progress".
sources::Obtained obtain_file(const Job& job, const action::Fetch& fetch, const Environment& environment,
                              const Notify& notify);

}  // namespace blocksmith::engine
