#pragma once

#include <string>

namespace blocksmith {

/// Its offset, or npos.
std::size_t first_invalid_utf8(std::string_view bytes);
/// With U+FFFD for what is not UTF-8.
std::string as_utf8(std::string_view bytes);

}  // namespace blocksmith
