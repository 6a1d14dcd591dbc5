#pragma once

#include "cli/parsing/command.hpp"

namespace blocksmith::cli {

extern const CommandSpec audit_command;

}  // namespace blocksmith::cli
