#pragma once

#include "system/environment.hpp"

#include <blocksmith/text.hpp>

// Where settings are looked for without being named. Each list has the weakest first.

namespace blocksmith {

/// The patterns of our settings files: the system's, then the user's.
Strings settings_file_patterns(const Environment& environment);
/// The same for EasyBuild's.
Strings easybuild_file_patterns(const Environment& environment);
/// The files that such patterns match. Only the last part of one can be a pattern.
Strings files_matching(const Strings& patterns);

/// The easyconfigs that came with the site's EasyBuild, found from its module, PYTHONPATH or its `eb` on the PATH.
Strings easybuild_easyconfigs(const Environment& environment);
/// In words, if something is at this absolute path, or may be, that cannot be read. What is surely missing is not.
std::optional<std::string> why_unreadable(const std::string& path);

}  // namespace blocksmith
