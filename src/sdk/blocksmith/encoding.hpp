#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace blocksmith {

/// The length of the well-formed UTF-8 character that `text` starts with, or 0.
std::size_t utf8_length(std::string_view text);
bool is_utf8(std::string_view text);
void append_utf8(std::string& text, char32_t code_point);
/// Keeps what is UTF-8 already and reads each other byte as Latin-1.
std::string latin1_to_utf8(std::string_view text);

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

}  // namespace blocksmith
