#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith {

inline bool matches_any(const Strings& patterns, std::string_view text) {
    for (const std::string& pattern : patterns) {
        if (matches_wildcard(pattern, text)) return true;
    }
    return false;
}

}  // namespace blocksmith
