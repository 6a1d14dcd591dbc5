#pragma once

#include <blocksmith/text.hpp>

// For looking at the commands and options that a recipe gives. Nothing is expanded.

namespace blocksmith {

/// Shell text, told apart by its quotes, backslashes, substitutions and comments.
struct ShellScan {
    /// As long as the text, with "_" for each character that is a quote, quoted, escaped or in a substitution, and " "
    /// for a comment and for a line continuation between words. What is left is the shell's syntax.
    std::string bare;
    /// Without comments, quotes and the backslashes that escape. Substitutions stay as they are written.
    std::string unquoted;
    /// What is still open at the end, the innermost last: each of ' " ` ) } and a backslash.
    std::string open;
};

/// It rejects nothing: the shell will. It does not know here-documents.
ShellScan scan_shell(std::string_view text);

/// Splits at white space outside quotes and substitutions. The words stay shell text: `CC="$CC -m64"` is one.
Strings split_command(std::string_view text);
/// What follows the last `&&`, `||`, `|`, `;` or line break: the command whose exit status the text has.
std::string_view last_command(std::string_view text);
/// "ctest" for `A=1 /bin/ctest -V`, and "pytest" for `python -m pytest`.
std::string program_of(std::string_view command);

}  // namespace blocksmith
