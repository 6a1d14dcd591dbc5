#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace blocksmith::recipe::python {

/// As Python's int() and float() read trimmed text. Base 0 goes by a prefix such as 0x. Nothing if the text is
/// malformed or the number does not fit 64 bits.
std::optional<std::int64_t> read_integer(std::string_view text, int base);
std::optional<double> read_real(std::string_view text);

/// As Python's repr() writes it.
std::string write_real(double number);
/// `style` is 'e', 'f' or 'g', as in printf.
std::string write_real(double number, char style, int precision);

}  // namespace blocksmith::recipe::python
