#include "recipe/python/numbers.hpp"

#include "recipe/python/characters.hpp"

#include <charconv>
#include <cmath>

namespace blocksmith::recipe::python {
namespace {

/// Removes the sign; true if it is a minus.
bool take_sign(std::string_view& text) {
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    return negative;
}

/// An underscore is only allowed between two digits; any other stays, and so spoils the number.
std::string without_separators(std::string_view text, int base) {
    std::string digits;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const bool separates = text[at] == '_' && at > 0 && at + 1 < text.size() && digit_value(text[at - 1]) < base &&
                               digit_value(text[at + 1]) < base;
        if (!separates) digits += text[at];
    }
    return digits;
}

int base_of_prefix(std::string_view text) {
    if (text.size() < 2 || text[0] != '0') return 0;
    const int letter = text[1] | 0x20;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 0;
}

}  // namespace

std::optional<std::int64_t> read_integer(std::string_view text, int base) {
    const bool negative = take_sign(text);
    if (const int marked = base_of_prefix(text); marked != 0 && (base == 0 || base == marked)) {
        base = marked;
        text.remove_prefix(text.substr(2).starts_with('_') ? 3 : 2);
    } else if (base == 0) {
        if (text.starts_with('0') && text.find_first_not_of("0_") != std::string_view::npos) return std::nullopt;
        base = 10;
    }
    if (text.starts_with('-')) return std::nullopt;
    const std::string digits = (negative ? "-" : "") + without_separators(text, base);
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
    if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
    return number;
}

std::optional<double> read_real(std::string_view text) {
    const bool negative = take_sign(text);
    if (text.starts_with('-') || text.ends_with(')')) return std::nullopt;
    const std::string digits = without_separators(text, 10);
    double number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
    return negative ? -number : number;
}

std::string write_real(double number) {
    if (std::isnan(number)) return "nan";
    const double size = std::fabs(number);
    const bool plain = size == 0 || (size >= 1e-4 && size < 1e16);
    char buffer[64];
    const auto style = plain ? std::chars_format::fixed : std::chars_format::scientific;
    const std::string text(buffer, std::to_chars(buffer, buffer + sizeof buffer, number, style).ptr);
    return plain && text.find('.') == std::string::npos ? text + ".0" : text;
}

std::string write_real(double number, char style, int precision) {
    constexpr std::size_t longest_whole_part = 320;
    std::string text(longest_whole_part + precision, '\0');
    const auto format = style == 'e'   ? std::chars_format::scientific
                        : style == 'f' ? std::chars_format::fixed
                                       : std::chars_format::general;
    text.resize(std::to_chars(text.data(), text.data() + text.size(), number, format, precision).ptr - text.data());
    return text;
}

}  // namespace blocksmith::recipe::python
