#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith {

constexpr std::size_t max_text_file_bytes = std::size_t{16} << 20;

/// UTF-8 as editors save it, without a byte-order mark and with "\n" line ends. Any other encoding is an input error,
/// since it could only be guessed. `file` is for errors.
std::string decode_text(std::string bytes, const std::string& file);

/// Every file that a person writes is read through this. Failures are input errors.
std::string read_text_file(const std::string& path);

/// Text that was copied from a web page has these, and no editor shows them.
constexpr std::string_view no_break_space = "\xc2\xa0";

/// trim(), and no-break spaces too, as Python does.
inline std::string_view trim_all_spaces(std::string_view text) {
    for (text = trim(text); text.starts_with(no_break_space);) text = trim(text.substr(no_break_space.size()));
    while (text.ends_with(no_break_space)) text = trim(text.substr(0, text.size() - no_break_space.size()));
    return text;
}

}  // namespace blocksmith
