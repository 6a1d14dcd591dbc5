#pragma once

#include <blocksmith/text.hpp>

// For looking at the commands and options that a recipe gives. Nothing is expanded.

namespace blocksmith {

/// Splits at white space outside quotes and substitutions. The words stay shell text: `CC="$CC -m64"` is one.
Strings split_command(std::string_view text);
/// What follows the last `&&`, `||`, `|`, `;` or line break: the command whose exit status the text has.
std::string_view last_command(std::string_view text);
/// "ctest" for `A=1 /bin/ctest -V`, and "pytest" for `python -m pytest`.
std::string program_of(std::string_view command);

}  // namespace blocksmith
