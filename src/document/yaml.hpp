#pragma once

#include "document/node.hpp"

namespace blocksmith {

/// One YAML document, whose root may have any shape. A scalar is text as it was written, so that 2.10 stays 2.10; only
/// the unquoted words for true, false and null are not. Aliases and `<<` are resolved. Throws an input error with the
/// place, also for a key that comes twice.
Document parse_yaml(const std::string& text, const std::string& file);
Document read_yaml(const std::string& path);

}  // namespace blocksmith
