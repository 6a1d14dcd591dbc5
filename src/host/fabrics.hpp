#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith::host {

/// What Host::fabrics may hold.
const Strings& fabric_names();
/// The fabrics for which the kernel under `root` has an adapter, sorted. A port need not be up.
Strings find_fabrics(const std::string& root);

}  // namespace blocksmith::host
