#pragma once

#include "cli/parsing/command.hpp"

namespace blocksmith::cli {

extern const CommandSpec adopt_command;

}  // namespace blocksmith::cli
