#pragma once

#include "cli/parsing/command.hpp"

namespace blocksmith::cli {

void print_overview(const Commands& all);
void print_help(const CommandSpec& command);

}  // namespace blocksmith::cli
