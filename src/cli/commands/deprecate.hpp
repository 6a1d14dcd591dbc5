#pragma once

#include "cli/parsing/command.hpp"

namespace blocksmith::cli {

extern const CommandSpec deprecate_command;

}  // namespace blocksmith::cli
