#pragma once

#include "recipe/python/runtime.hpp"

namespace blocksmith::recipe::python {

// Python's str() and repr().
std::string to_str(Runtime& runtime, const Object& object);
std::string to_repr(Runtime& runtime, const Object& object);

/// How one value is laid out, in the terms of Python's format specs.
struct Layout {
    std::string_view fill = " ";
    char align = 0;  ///< '<', '>', '^' or '='; 0 is by the kind of value
    char sign = '-';
    bool alternate = false;
    char grouping = 0;
    std::size_t width = 0;
    std::optional<std::size_t> precision;
    char style = 0;
};

std::string lay_out_text(Runtime& runtime, std::string_view text, const Layout& layout);
/// A precision, which only % allows for a whole number, is its least count of digits.
std::string lay_out_number(Runtime& runtime, const Object& number, const Layout& layout);
/// Takes the digits at the start of `text`; 0 if there are none.
std::size_t take_count(const Runtime& runtime, std::string_view& text);
/// Appends, if the result fits the limit on memory.
void append_within_limit(Runtime& runtime, std::string& text, std::string_view more);

/// What {value!conversion:spec} gives.
std::string format_field(Runtime& runtime, const Object& value, std::string_view conversion, std::string_view spec);
/// pattern % values
std::string format_with_percent(Runtime& runtime, std::string_view pattern, const Object& values);
/// pattern.format(arguments)
std::string format_with_braces(Runtime& runtime, std::string_view pattern, const Arguments& arguments);

}  // namespace blocksmith::recipe::python
