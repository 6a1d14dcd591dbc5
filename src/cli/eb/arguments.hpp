#pragma once

#include "settings/easybuild_options.hpp"

namespace blocksmith::cli::eb {

struct Arguments {
    GivenSettings options;  ///< under their full names
    Strings operands;
};

/// Splits a command line as EasyBuild does: -Dr, a value after a space, a long option cut short. Throws an input error.
Arguments split_arguments(const Strings& words, const EasyBuildOptions& known);

}  // namespace blocksmith::cli::eb
