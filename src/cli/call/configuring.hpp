#pragma once

#include "cli/command.hpp"
#include "settings/layers.hpp"

namespace blocksmith::cli {

/// Gives the call its settings, and says the findings about them. An error among those throws, unless the call only
/// `shows` the settings: then they go into its options, as "findings" and "files".
void adopt(Configuration configuration, Invocation& invocation, bool shows);

/// A setting for people: with what the others make of a place that is not set, and without secrets.
struct ShownSetting {
    Value value;
    std::string origin;
};
ShownSetting shown_setting(const Invocation& invocation, const std::string& name);
/// How a call that shows the settings ends.
ExitStatus shown_status(const Invocation& invocation);

}  // namespace blocksmith::cli
