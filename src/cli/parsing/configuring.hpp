#pragma once

#include "cli/parsing/command.hpp"
#include "settings/layers.hpp"

namespace blocksmith::cli {

/// Gives the invocation its settings, and says the findings about them. An error among those throws, unless the command
/// only `shows` the settings.
void adopt(Configuration configuration, Invocation& invocation, Options& options, bool shows);

/// A setting for people: with what the others make of a place that is not set, and without secrets.
struct ShownSetting {
    Value value;
    std::string origin;
};
ShownSetting shown_setting(const Invocation& invocation, SettingKey key);

}  // namespace blocksmith::cli
