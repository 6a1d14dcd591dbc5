#pragma once

#include "cli/parsing/command.hpp"

// The errors for a word on the command line that names nothing, each with what was probably meant.

namespace blocksmith::cli {

Error unknown_command(const std::string& name, const Commands& commands);
Error unknown_option(const std::string& option, const CommandSpec& command, const Commands& commands,
                     const Installation& installation);
/// "`subject` takes a, b or c, not '`word`'"
Error unknown_choice(const std::string& subject, const std::string& word, const Strings& choices);

}  // namespace blocksmith::cli
