#pragma once

#include "settings/given.hpp"
#include "settings/installation.hpp"
#include "system/finding.hpp"

namespace blocksmith {

/// The settings of a call.
struct Configuration {
    Settings settings;
    Strings files;      ///< those that were read, weakest first
    Findings findings;  ///< about options that have no effect or that we lack; an error must stop the work
    Dict eb_options;    ///< for a call of `eb`: the text of its actions and their details, by name
};

enum class Spelling { ours, easybuild };

/// Stacks, weakest first: the defaults; EasyBuild's files and variables; our files and variables; the command line.
/// A stronger layer replaces a value, also a list. Wrong files and values are thrown together.
Configuration configure(const GivenSettings& command_line, Spelling spelling, const Environment& environment,
                        const Installation& installation);

}  // namespace blocksmith
