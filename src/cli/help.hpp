#pragma once

#include "cli/command.hpp"

namespace blocksmith::cli {

void print_overview(const std::vector<CommandSpec>& commands);
void print_help(const CommandSpec& command);

}  // namespace blocksmith::cli
