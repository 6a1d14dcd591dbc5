#pragma once

#include "document/node.hpp"

namespace blocksmith {

/// Throws an input error with the place. No format of ours has dates, so they are refused.
Document parse_toml(std::string_view text, const std::string& file);
Document read_toml(const std::string& path);

/// UTF-8 as a TOML string, in the quotes that need the fewest escapes.
std::string toml_text(const std::string& text, bool may_span_lines);

}  // namespace blocksmith
