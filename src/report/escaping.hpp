#pragma once

#include <blocksmith/text.hpp>

// Other people's text, made to stay text. Each function takes any bytes.

namespace blocksmith::report {

/// One line of UTF-8 for a terminal: control characters and those that turn the text around become "\x1b", "\u202e".
std::string printable(std::string_view text);
/// printable(), cut to about `most` bytes with "..." in the middle.
std::string shortened(std::string_view text, std::size_t most);

/// For elements and quoted attributes of HTML and XML.
std::string xml_text(std::string_view text);

/// Prose that starts no markup, mention or reference, also in a table. Never put it at the start of a line.
std::string markdown_text(std::string_view text);
/// The same for a name, in monospace.
std::string markdown_code(std::string_view text);
/// A fenced block, each line after `indent`. That must not be empty, or GitLab would obey a line such as "/close".
std::string markdown_block(const Strings& lines, std::string_view indent, std::string_view language = {});

}  // namespace blocksmith::report
