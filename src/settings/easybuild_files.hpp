#pragma once

#include "settings/given.hpp"
#include "system/finding.hpp"

namespace blocksmith {

/// Reads EasyBuild's configuration files, weakest first, in the dialect of Python's configparser. %(NAME)s stands for
/// another key of the section or of [DEFAULT], or for one of `constants`. Throws an input error with the place.
GivenSettings read_easybuild_files(const Strings& files, const Dict& constants, Findings& findings);

}  // namespace blocksmith
