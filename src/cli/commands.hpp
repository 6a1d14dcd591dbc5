#pragma once

#include "cli/command.hpp"

namespace blocksmith::cli {

// One file each. main.cpp lists them.
CommandSpec config_command();
CommandSpec host_command();

}  // namespace blocksmith::cli
