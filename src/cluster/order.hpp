#pragma once

#include "settings/settings.hpp"

// An order tells a job what to do. It is a file, so that no text of the user's passes through a shell.

namespace blocksmith::cluster {

/// The settings of the submitting command, as a job on one node is to have them.
Settings settings_in_job(Settings settings);
/// Puts the settings into the order, but those with a secret into the job's environment.
void pack_settings(const Settings& settings, Dict& order, Environment& environment);
/// The reverse; the secrets leave the environment.
Settings unpack_settings(const Value& order, Environment& environment);

}  // namespace blocksmith::cluster
