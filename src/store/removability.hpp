#pragma once

#include "store/place.hpp"

namespace blocksmith::store {

/// Throws unless this user could remove the install and its module, so that no change to a colleague's stops half-way.
void require_removable(const Place& place);

}  // namespace blocksmith::store
