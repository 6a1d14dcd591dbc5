#pragma once

#include <string_view>

namespace blocksmith {

/// In a source URL, where the file's name goes if that is not the end. No valid URL has braces.
constexpr std::string_view file_name_in_url = "{file}";

}  // namespace blocksmith
