#pragma once

#include "build/job.hpp"
#include "sources/obtain.hpp"

namespace blocksmith::build {

/// The file that an action of kind `fetch` asks for, and where to look for it.
sources::Source source_of(const Value& action);
sources::Places places_of(const Job& job);

}  // namespace blocksmith::build
