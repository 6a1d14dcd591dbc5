#pragma once

#include "cli/parsing/command.hpp"

namespace blocksmith::cli {

/// Fills in the operands, options and settings from what follows the command's name. Throws an input error.
void parse_arguments(const CommandSpec& command, const Strings& arguments, Invocation& invocation, Options& options);

}  // namespace blocksmith::cli
