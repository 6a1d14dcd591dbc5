#pragma once

#include "settings/given.hpp"

namespace blocksmith {

/// Reads a settings file of ours. Its relative paths start at its folder. Throws an input error with the place.
GivenSettings read_settings_file(const std::string& file);

}  // namespace blocksmith
