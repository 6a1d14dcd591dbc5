#pragma once

#include "settings/given.hpp"
#include "system/finding.hpp"

#include <functional>

namespace blocksmith {

/// Reads EasyBuild's configuration files, weakest first, in the dialect of Python's configparser. %(NAME)s stands for
/// another key of the section or of [DEFAULT], or for one of `constants`. Wrong lines go to `errors`.
/// A line that is not taken as it seems to be meant is an error if its option `counts`, and else a warning.
GivenSettings read_easybuild_files(const Strings& files, const Dict& constants,
                                   const std::function<bool(const std::string& option)>& counts, Findings& findings,
                                   Errors& errors);

}  // namespace blocksmith
