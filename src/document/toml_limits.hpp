#pragma once

#include <string>

namespace blocksmith {

/// Throws an input error if the text nests too deeply or has too many values. It comes before toml++, which bounds
/// brackets but not dotted keys, and would overflow the stack.
void check_toml_limits(std::string_view text, const std::string& file);

}  // namespace blocksmith
