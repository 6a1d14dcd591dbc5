#pragma once

#include "document/node.hpp"

namespace blocksmith {

/// Throws an input error with the place. No format of ours has dates, so they are refused.
Document parse_toml(std::string_view text, const std::string& file);
Document read_toml(const std::string& path);

}  // namespace blocksmith
