#pragma once

#include "port/porting.hpp"

namespace blocksmith::port {

/// Lists the patches and sources that must go with the new recipe, and notes those that the port has renamed.
void add_companions(const resolve::Package& before, const resolve::Package& after, Ported& ported);

}  // namespace blocksmith::port
