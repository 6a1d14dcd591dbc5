#pragma once

#include "document/node.hpp"

namespace blocksmith::recipe {

/// Throws an input error, with the place, for the first core parameter of a respelled document that has the wrong type
/// or structure. The views rely on what this checks.
void check_shapes(const Document& document);

}  // namespace blocksmith::recipe
