#pragma once

#include "sources/obtain.hpp"

namespace blocksmith::sources {

/// Every path where the file may be, in the order of the search.
Strings candidate_paths(const Source& source, const Places& places);

}  // namespace blocksmith::sources
