#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith {

/// Text that was copied from a web page has these, and no editor shows them.
constexpr std::string_view no_break_space = "\xc2\xa0";

/// trim(), and no-break spaces too, as Python does.
inline std::string_view trim_all_spaces(std::string_view text) {
    for (text = trim(text); text.starts_with(no_break_space);) text = trim(text.substr(no_break_space.size()));
    while (text.ends_with(no_break_space)) text = trim(text.substr(0, text.size() - no_break_space.size()));
    return text;
}

}  // namespace blocksmith
