#pragma once

#include "store/place.hpp"

namespace blocksmith::store {

/// The other installs of the tree that this one's files need with no module loaded: through an RPATH, a symbolic link
/// or a #! line. Each is a path under the software's folder, such as "zlib/1.3".
Strings linked_installs(const Place& place);

}  // namespace blocksmith::store
