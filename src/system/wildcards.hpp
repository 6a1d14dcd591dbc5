#pragma once

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith {

inline bool matches_any(const Strings& patterns, std::string_view text) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches_wildcard(pattern, text); });
}

}  // namespace blocksmith
