#pragma once

#include "cli/command.hpp"

namespace blocksmith::cli {

void print_overview();
void print_help(const CommandSpec& command);

}  // namespace blocksmith::cli
