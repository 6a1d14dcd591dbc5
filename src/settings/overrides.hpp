#pragma once

#include "settings/settings.hpp"

namespace blocksmith {

/// The names of those whose values differ. Paths given to --robot count as robot-paths.
Strings differing_settings(const Settings& left, const Settings& right);
/// The names in one group of the catalog.
Strings settings_in_group(std::string_view group);

}  // namespace blocksmith
