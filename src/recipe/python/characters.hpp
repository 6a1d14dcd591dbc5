#pragma once

#include <string>
#include <string_view>
#include <utility>

// Python counts text in characters; we keep it as UTF-8.

namespace blocksmith::recipe::python {

inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
inline bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
inline bool continues_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0) == 0x80;
}
/// 0 to 35 for a digit or letter; 36 for anything else.
int digit_value(char c);

/// For a literal of signs, which the compiler turns into a test of one bit.
template <std::size_t size>
constexpr bool is_one_of(char c, const char (&signs)[size]) {
    return [&]<std::size_t... index>(std::index_sequence<index...>) {
        return ((c == signs[index]) || ...);
    }
    (std::make_index_sequence<size - 1>());
}

bool is_ascii(std::string_view text);
std::size_t count_characters(std::string_view text);
/// Where the character with this index starts, or the end.
std::size_t byte_offset(std::string_view text, std::size_t index);
/// Empty for empty text.
std::string_view first_character(std::string_view text);
std::string_view last_character(std::string_view text);
char32_t code_of(std::string_view character);
bool is_space(std::string_view character);

}  // namespace blocksmith::recipe::python
