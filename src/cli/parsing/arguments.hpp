#pragma once

#include "cli/parsing/command.hpp"

namespace blocksmith::cli {

/// Fills in the operands, options and settings from what follows the command's name. Throws an input error.
void parse_arguments(const CommandSpec& command, const Strings& arguments, Invocation& invocation, Options& options);

// The errors for a word that names nothing, each with what was probably meant.
Error unknown_command(const std::string& name, const Commands& commands);
Error unknown_option(const std::string& option, const CommandSpec& command, const Commands& commands,
                     const Installation& installation);
/// "`subject` takes a, b or c, not '`word`'"
Error unknown_choice(const std::string& subject, const std::string& word, const Strings& choices);

}  // namespace blocksmith::cli
