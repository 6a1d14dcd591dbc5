#include "recipe/python/characters.hpp"

#include <cstdint>
#include <cstring>

namespace blocksmith::recipe::python {

int digit_value(char c) {
    if (is_digit(c)) return c - '0';
    return is_letter(c) ? (c | 0x20) - 'a' + 10 : 36;
}

bool is_ascii(std::string_view text) {
    std::uint64_t bits = 0;
    for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
        std::memcpy(&word, text.data(), sizeof word);
        bits |= word;
    }
    for (const unsigned char byte : text) bits |= byte;
    return (bits & 0x8080808080808080) == 0;
}

std::size_t count_characters(std::string_view text) {
    std::size_t count = 0;
    for (const char byte : text) count += !continues_character(byte);
    return count;
}

std::size_t byte_offset(std::string_view text, std::size_t index) {
    std::size_t at = 0;
    for (; index > 0 && at < text.size(); --index) at += first_character(text.substr(at)).size();
    return at;
}

std::string_view first_character(std::string_view text) {
    std::size_t end = 1;
    while (end < text.size() && continues_character(text[end])) ++end;
    return text.substr(0, end);
}

std::string_view last_character(std::string_view text) {
    std::size_t start = text.empty() ? 0 : text.size() - 1;
    while (start > 0 && continues_character(text[start])) --start;
    return text.substr(start);
}

char32_t code_of(std::string_view character) {
    if (character.empty()) return 0;
    char32_t code = static_cast<unsigned char>(character[0]);
    if (character.size() > 1) code &= 0x7fU >> std::min<std::size_t>(character.size(), 4);
    for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3f);
    return code;
}

bool is_space(std::string_view character) {
    const char32_t code = code_of(character);
    return (code >= 9 && code <= 13) || (code >= 0x1c && code <= 0x20) || code == 0x85 || code == 0xa0 ||
           code == 0x1680 || (code >= 0x2000 && code <= 0x200a) || code == 0x2028 || code == 0x2029 || code == 0x202f ||
           code == 0x205f || code == 0x3000;
}

}  // namespace blocksmith::recipe::python
