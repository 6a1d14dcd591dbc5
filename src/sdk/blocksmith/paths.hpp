#pragma once

#include <string>
#include <string_view>

namespace blocksmith {

/// "b" for "/a/b" and "/a/b/".
std::string base_name(std::string_view path);
/// "/a" for "/a/b", "/" for "/a" and "." for "a".
std::string parent_path(std::string_view path);

}  // namespace blocksmith
