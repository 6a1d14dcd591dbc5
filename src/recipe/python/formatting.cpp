#include "recipe/python/formatting.hpp"

#include "recipe/python/characters.hpp"
#include "recipe/python/numbers.hpp"

#include <blocksmith/encoding.hpp>
#include <blocksmith/text.hpp>

#include <charconv>
#include <cmath>

namespace blocksmith::recipe::python {
namespace {

std::string digits_of(std::uint64_t number, int base) {
    char buffer[64];
    return {buffer, std::to_chars(buffer, buffer + sizeof buffer, number, base).ptr};
}

void write_quoted(Runtime& runtime, std::string_view text, std::string& out) {
    runtime.spend_on(text);
    runtime.require_room(out.size() + 4 * text.size());
    const char quote = contains(text, "'") && !contains(text, "\"") ? '"' : '\'';
    out += quote;
    while (!text.empty()) {
        const std::string_view character = first_character(text);
        const char32_t code = code_of(character);
        text.remove_prefix(character.size());
        if (code == '\\' || character[0] == quote) {
            out.append("\\").append(character);
        } else if (code == '\n' || code == '\r' || code == '\t') {
            out += code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t";
        } else if (code < ' ' || (code >= 0x7f && code <= 0xa0) || code == 0xad) {
            out += (code < 16 ? "\\x0" : "\\x") + digits_of(code, 16);
        } else {
            out += character;
        }
    }
    out += quote;
}

void write_repr(Runtime& runtime, const Object& object, std::string& out) {
    runtime.spend_steps(1);
    switch (object.type) {
        case Type::none: out += "None"; return;
        case Type::boolean: out += object.truthy() ? "True" : "False"; return;
        case Type::integer: out += std::to_string(object.integer); return;
        case Type::real: out += write_real(object.real); return;
        case Type::text: return write_quoted(runtime, object.text, out);
        case Type::function: runtime.fail("a function cannot become text", "call it, with ()");
        case Type::module: runtime.need_python(std::string(object.text) + " cannot become text");
        case Type::view:
        case Type::iterator: runtime.fail("this " + object.type_name() + " cannot become text", "make it a list first");
        default: break;
    }
    const Objects& items = object.items();
    if (object.is(Type::set) && items.empty()) {
        out += "set()";
        return;
    }
    const Level level = runtime.descend();
    const std::string_view brackets = object.is(Type::list) ? "[]" : object.is(Type::tuple) ? "()" : "{}";
    out += brackets[0];
    for (std::size_t at = 0; at < items.size(); ++at) {
        if (at > 0) out += ", ";
        write_repr(runtime, items[at], out);
        if (object.is(Type::dict)) write_repr(runtime, object.container->values[at], out += ": ");
    }
    if (object.is(Type::tuple) && items.size() == 1) out += ',';
    out += brackets[1];
}

/// `sign` stays before the padding if the alignment is '='.
std::string pad(Runtime& runtime, std::string_view sign, std::string_view text, const Layout& layout, char align) {
    const std::size_t length = sign.size() + count_characters(text);
    const std::size_t missing = layout.width > length ? layout.width - length : 0;
    runtime.require_room(missing, layout.fill.size());
    runtime.spend_steps((missing + text.size()) / 16);
    const std::size_t before = align == '<' ? 0 : align == '^' ? missing / 2 : missing;
    std::string out(align == '=' ? sign : "");
    for (std::size_t done = 0; done < before; ++done) out += layout.fill;
    out.append(align == '=' ? "" : sign).append(text);
    for (std::size_t done = before; done < missing; ++done) out += layout.fill;
    return out;
}

/// Groups the digits before the point, and adds grouped zeros until the text is `least` long.
std::string group_digits(const std::string& text, char separator, int base, std::size_t least) {
    std::size_t whole = 0;
    while (whole < text.size() && digit_value(text[whole]) < base) ++whole;
    const std::size_t group = base == 10 ? 3 : 4;
    std::string reversed;
    for (std::size_t done = 0; done < whole || (whole > 0 && reversed.size() + text.size() - whole < least); ++done) {
        if (done > 0 && done % group == 0) reversed += separator;
        reversed += done < whole ? text[whole - 1 - done] : '0';
    }
    return std::string(reversed.rbegin(), reversed.rend()) + text.substr(whole);
}

/// A precision without a style: like 'g', but a whole number keeps ".0", which takes one of the digits.
std::string write_general(double size, int precision) {
    std::string text = write_real(size, 'g', precision);
    if (text.find_first_of(".en") != std::string::npos) return text;
    if (std::ssize(text) < precision) return text + ".0";
    text = write_real(size, 'e', std::max(precision - 1, 0));
    if (precision <= 1) return text;
    const std::size_t exponent = text.find('e');
    const std::size_t last = text.find_last_not_of('0', exponent - 1);
    return text.substr(0, text[last] == '.' ? last : last + 1) + text.substr(exponent);
}

std::string write_size(const Runtime& runtime, double size, const Layout& layout) {
    if (layout.alternate) runtime.need_python("'#' is not supported for numbers with a fraction");
    const auto precision = static_cast<int>(layout.precision.value_or(6));
    const char style = static_cast<char>(layout.style | 0x20);
    if (layout.style == 0) return layout.precision ? write_general(size, precision) : write_real(size);
    if (layout.style == '%') return write_real(size * 100, 'f', precision) + "%";
    if (style == 'e' || style == 'f' || style == 'g') return write_real(size, style, precision);
    runtime.fail(std::string("the format '") + layout.style + "' does not fit this number");
}

Layout read_spec(const Runtime& runtime, std::string_view spec, bool for_number) {
    const std::string_view whole = spec;
    const auto take_one_of = [&](std::string_view choices) -> char {
        if (spec.empty() || choices.find(spec[0]) == std::string_view::npos) return 0;
        return std::exchange(spec, spec.substr(1))[0];
    };
    Layout layout;
    const std::string_view first = first_character(spec);
    const bool has_fill = spec.substr(first.size(), 1).find_first_of("<>^=") == 0;
    if (has_fill) {
        layout.fill = first;
        spec.remove_prefix(first.size());
    }
    layout.align = take_one_of("<>^=");
    if (for_number) {
        if (const char sign = take_one_of("+- ")) layout.sign = sign;
        layout.alternate = take_one_of("#") != 0;
    }
    if (!has_fill && take_one_of("0")) {
        layout.fill = "0";
        if (!layout.align && for_number) layout.align = '=';
    }
    layout.width = take_count(runtime, spec);
    if (for_number) layout.grouping = take_one_of(",_");
    if (spec.size() > 1 && is_digit(spec[1]) && take_one_of(".")) layout.precision = take_count(runtime, spec);
    layout.style = take_one_of(for_number ? "bcdoxXeEfFgG%" : "s");
    if (!spec.empty() || (!for_number && layout.align == '=')) {
        runtime.fail(in_quotes(whole) + " is not a format for " + (for_number ? "a number" : "text"));
    }
    return layout;
}

int base_of(char style) {
    if (style == 0 || style == 'd') return 10;
    if (style == 'x' || style == 'X') return 16;
    return style == 'o' ? 8 : style == 'b' ? 2 : 0;
}

}  // namespace

std::string to_str(Runtime& runtime, const Object& object) {
    if (!object.is(Type::text)) return to_repr(runtime, object);
    runtime.spend_on(object.text);
    return std::string(object.text);
}

std::string to_repr(Runtime& runtime, const Object& object) {
    std::string out;
    write_repr(runtime, object, out);
    return out;
}

std::string lay_out_text(Runtime& runtime, std::string_view text, const Layout& layout) {
    if (layout.precision) text = text.substr(0, byte_offset(text, *layout.precision));
    return pad(runtime, "", text, layout, layout.align ? layout.align : '<');
}

std::string lay_out_number(Runtime& runtime, const Object& number, const Layout& layout) {
    const char align = layout.align ? layout.align : '>';
    runtime.spend_steps((layout.width + layout.precision.value_or(0)) / 8);
    std::string text;
    if (layout.style == 'c' && number.is_whole()) {
        const std::int64_t code = number.integer;
        if (code < 0 || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
            runtime.fail("no character has this code");
        append_utf8(text, static_cast<char32_t>(code));
        return pad(runtime, "", text, layout, align);
    }
    const bool negative = std::signbit(number.number()) && !std::isnan(number.number());
    std::string sign = negative ? "-" : layout.sign == '-' ? "" : std::string(1, layout.sign);
    const int base = number.is_whole() ? base_of(layout.style) : 0;
    if (base == 0) {
        text = write_size(runtime, std::fabs(number.number()), layout);
    } else {
        const auto bits = static_cast<std::uint64_t>(number.integer);
        text = digits_of(negative ? 0 - bits : bits, base);
        if (layout.precision > text.size()) text.insert(0, *layout.precision - text.size(), '0');
        if (layout.alternate && base != 10) sign += {'0', layout.style};
    }
    if (layout.style >= 'A' && layout.style <= 'Z') text = to_upper(text);
    if (layout.grouping) {
        const bool pads_with_zeros = align == '=' && layout.fill == "0" && layout.width > sign.size();
        text = group_digits(text, layout.grouping, base ? base : 10, pads_with_zeros ? layout.width - sign.size() : 0);
    }
    return pad(runtime, sign, text, layout, align);
}

std::size_t take_count(const Runtime& runtime, std::string_view& text) {
    std::size_t count = 0;
    for (; !text.empty() && is_digit(text[0]); text.remove_prefix(1)) {
        count = count * 10 + (text[0] - '0');
        runtime.require_room(count);
    }
    return count;
}

void append_within_limit(Runtime& runtime, std::string& text, std::string_view more) {
    runtime.spend_on(more);
    runtime.require_room(text.size() + more.size());
    text += more;
}

std::string format_field(Runtime& runtime, const Object& value, std::string_view conversion, std::string_view spec) {
    if (!conversion.empty() && conversion != "s" && conversion != "r") {
        runtime.need_python("the conversion " + in_quotes(conversion) + " is not supported", "use !s or !r");
    }
    if (conversion.empty() && !spec.empty() && !value.is(Type::text)) {
        if (!value.is_number()) runtime.fail("a value of type " + value.type_name() + " takes no format spec");
        const Layout layout = read_spec(runtime, spec, true);
        if (value.is_whole() && layout.precision && base_of(layout.style))
            runtime.fail("a whole number has no precision");
        return lay_out_number(runtime, value, layout);
    }
    std::string text = conversion == "r" ? to_repr(runtime, value) : to_str(runtime, value);
    if (spec.empty()) return text;
    return lay_out_text(runtime, text, read_spec(runtime, spec, false));
}

}  // namespace blocksmith::recipe::python
