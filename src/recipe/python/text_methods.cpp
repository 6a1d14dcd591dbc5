#include "recipe/python/characters.hpp"
#include "recipe/python/formatting.hpp"
#include "recipe/python/library.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

// Methods that differ only in their side, such as split and rsplit, share a function and look at the call's name.

namespace blocksmith::recipe::python {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// Case and letter classes beyond ASCII would need Unicode's tables, so we refuse them and do not guess.
std::string_view ascii_self(const Call& call) {
    const std::string_view text = call.self.text;
    if (count_characters(text) != text.size())
        call.need_python("is only supported for ASCII text, not for " + in_quotes(text));
    return text;
}

Object change_case(Call& call) {
    std::string text(ascii_self(call));
    const bool upper = call.name == "upper", title = call.name == "title", swap = call.name == "swapcase";
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (!is_letter(text[at])) continue;
        const bool starts = at == 0 ? title || call.name == "capitalize" : title && !is_letter(text[at - 1]);
        const bool raise = upper || starts || (swap && text[at] >= 'a');
        text[at] = static_cast<char>(raise ? text[at] & ~0x20 : text[at] | 0x20);
    }
    return call.runtime.text(std::move(text));
}

Object classify(Call& call) {
    const std::string_view text = ascii_self(call);
    if (call.name == "islower" || call.name == "isupper") {
        const bool has_case = std::ranges::any_of(text, is_letter);
        return call.runtime.boolean(has_case && text == (call.name == "islower" ? to_lower(text) : to_upper(text)));
    }
    if (call.name == "isspace") return call.runtime.boolean(!text.empty() && strip_spaces(text).empty());
    const bool letters = call.name == "isalpha" || call.name == "isalnum", digits = call.name != "isalpha";
    const auto fits = [&](char c) { return (letters && is_letter(c)) || (digits && is_digit(c)); };
    return call.runtime.boolean(!text.empty() && std::ranges::all_of(text, fits));
}

template <class Test>
std::string_view strip_side(std::string_view text, bool right, Test strips) {
    while (!text.empty()) {
        const std::string_view character = right ? last_character(text) : first_character(text);
        if (!strips(character)) break;
        text = text.substr(right ? 0 : character.size(), text.size() - character.size());
    }
    return text;
}

Object strip(Call& call) {
    const Object given = call.option(0);
    const std::string_view characters = given.is(Type::none) ? "" : call.text(given);
    call.runtime.spend_on(call.self.text, characters);
    const auto strips = [&](std::string_view c) {
        return given.is(Type::none) ? is_space(c) : contains(characters, c);
    };
    std::string_view text = call.self.text;
    if (call.name != "rstrip") text = strip_side(text, false, strips);
    if (call.name != "lstrip") text = strip_side(text, true, strips);
    return call.runtime.borrowed(text);
}

std::string_view separator_of(Call& call, const Object& argument) {
    const std::string_view separator = call.text(argument);
    if (separator.empty()) call.fail("needs a separator that is not empty");
    call.runtime.spend_on(call.self.text, separator);
    return separator;
}

Object split_text(Call& call) {
    const bool right = call.name == "rsplit";
    const Object given = call.option(0, "sep");
    const std::string_view separator = given.is(Type::none) ? "" : separator_of(call, given);
    std::int64_t splits = call.integer_or(call.option(1, "maxsplit"), -1);
    const Object parts = call.runtime.container(Type::list);
    for (std::string_view rest = call.self.text;; splits -= splits > 0) {
        std::size_t length = 0;  // of the next part, counted from the side that we work from
        if (separator.empty()) {
            rest = strip_side(rest, right, is_space);
            if (rest.empty()) break;
            length = rest.size() - strip_side(rest, right, [](std::string_view c) { return !is_space(c); }).size();
        } else if (const std::size_t at = right ? rest.rfind(separator) : rest.find(separator); at != npos) {
            length = right ? rest.size() - at - separator.size() : at;
        } else {
            length = rest.size();
        }
        if (splits == 0) length = rest.size();
        call.runtime.append(parts, call.runtime.borrowed(rest.substr(right ? rest.size() - length : 0, length)));
        if (length == rest.size()) break;
        rest = rest.substr(right ? 0 : length + separator.size(), rest.size() - length - separator.size());
    }
    if (right) std::reverse(parts.items().begin(), parts.items().end());
    return parts;
}

Object split_lines(Call& call) {
    const bool keeps_ends = call.option(0, "keepends").truthy();
    const auto continues_line = [](std::string_view character) {
        return std::u32string_view(U"\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029").find(code_of(character)) == npos;
    };
    const Object lines = call.runtime.container(Type::list);
    for (std::string_view rest = call.self.text; !rest.empty();) {
        const std::string_view tail = strip_side(rest, false, continues_line);
        const std::size_t length = rest.size() - tail.size();
        const std::size_t end = length + (tail.starts_with("\r\n") ? 2 : first_character(tail).size());
        call.runtime.append(lines, call.runtime.borrowed(rest.substr(0, keeps_ends ? end : length)));
        rest.remove_prefix(end);
    }
    return lines;
}

Object partition(Call& call) {
    const bool right = call.name == "rpartition";
    const std::string_view text = call.self.text;
    std::string_view separator = separator_of(call, call[0]);
    std::size_t at = right ? text.rfind(separator) : text.find(separator);
    if (at == npos) {
        at = right ? 0 : text.size();
        separator = "";
    }
    Runtime& runtime = call.runtime;
    return runtime.container(Type::tuple, {runtime.borrowed(text.substr(0, at)), runtime.borrowed(separator),
                                           runtime.borrowed(text.substr(at + separator.size()))});
}

Object join_texts(Call& call) {
    std::string text;
    std::string_view separator;
    for (const Object& item : call.runtime.items_of(call[0])) {
        append_within_limit(call.runtime, text, std::exchange(separator, call.self.text));
        append_within_limit(call.runtime, text, call.text(item));
    }
    return call.runtime.text(std::move(text));
}

Object replace_text(Call& call) {
    const std::string_view from = call.text(call[0]), to = call.text(call[1]);
    call.runtime.spend_on(call.self.text, from);
    std::string text;
    std::string_view rest = call.self.text;
    for (std::int64_t left = call.integer_or(call.option(2, "count"), -1); left != 0; left -= left > 0) {
        const std::size_t at = rest.find(from);
        if (at == npos) break;
        append_within_limit(call.runtime, text.append(rest.substr(0, at)), to);
        rest.remove_prefix(at + from.size());
        if (!from.empty()) continue;
        if (rest.empty()) break;
        text += first_character(rest);  // empty text is found before every character
        rest.remove_prefix(first_character(rest).size());
    }
    return call.runtime.text(std::move(text.append(rest)));
}

/// The part of the text between the optional second and third arguments; nothing if they are the wrong way round.
std::optional<std::string_view> searched_part(Call& call) {
    if (call.size() == 1) return call.self.text;
    const auto size = static_cast<std::int64_t>(count_characters(call.self.text));
    const auto bound = [&](std::int64_t index) { return index < 0 ? std::max<std::int64_t>(index + size, 0) : index; };
    const std::int64_t start = bound(call.integer_or(call[1], 0));
    const std::int64_t end = std::min(bound(call.integer_or(call.option(2), size)), size);
    if (start > end) return std::nullopt;
    return call.self.text.substr(0, byte_offset(call.self.text, end)).substr(byte_offset(call.self.text, start));
}

Object find_text(Call& call) {
    const std::string_view needle = call.text(call[0]);
    call.runtime.spend_on(call.self.text, needle);
    const auto part = searched_part(call);
    const std::size_t at = !part ? npos : call.name[0] == 'r' ? part->rfind(needle) : part->find(needle);
    if (at == npos && call.name.ends_with("index")) call.fail("does not find " + in_quotes(needle));
    if (at == npos) return call.runtime.integer(-1);
    return call.runtime.count(count_characters(call.self.text.substr(0, part->data() - call.self.text.data() + at)));
}

Object count_text(Call& call) {
    const std::string_view needle = call.text(call[0]);
    call.runtime.spend_on(call.self.text, needle);
    const auto part = searched_part(call);
    if (!part || needle.empty()) return call.runtime.count(part ? count_characters(*part) + 1 : 0);
    std::size_t count = 0;
    for (std::size_t at = part->find(needle); at != npos; at = part->find(needle, at + needle.size())) ++count;
    return call.runtime.count(count);
}

Object has_affix(Call& call) {
    const auto part = searched_part(call);
    for (const Object& choice : call[0].is(Type::tuple) ? call[0].items() : Objects{call[0]}) {
        const std::string_view affix = call.text(choice);
        if (part && (call.name == "startswith" ? part->starts_with(affix) : part->ends_with(affix))) {
            return call.runtime.boolean(true);
        }
    }
    return call.runtime.boolean(false);
}

Object remove_affix(Call& call) {
    const std::string_view affix = call.text(call[0]);
    std::string_view text = call.self.text;
    if (call.name == "removeprefix" && text.starts_with(affix)) text.remove_prefix(affix.size());
    if (call.name == "removesuffix" && text.ends_with(affix)) text.remove_suffix(affix.size());
    return call.runtime.borrowed(text);
}

Object justify(Call& call) {
    std::string_view text = call.self.text;
    Layout layout{.align = call.name == "ljust" ? '<' : '>'};
    layout.width = std::max<std::int64_t>(call.integer(call[0]), 0);
    if (call.size() > 1) layout.fill = call.text(call[1]);
    if (count_characters(layout.fill) != 1) call.fail("fills with exactly one character");
    std::string front;
    if (call.name == "zfill") {
        layout.fill = "0";
        if (text.starts_with('-') || text.starts_with('+')) front = std::exchange(text, text.substr(1)).substr(0, 1);
    } else if (call.name == "center") {
        layout.align = '^';
        // Unlike '^' in a format, it puts the odd character on the left.
        const std::size_t length = count_characters(text);
        if (layout.width > length && layout.width % 2 == 1 && length % 2 == 0) front = layout.fill;
    }
    if (!front.empty() && layout.width > 0) --layout.width;
    return call.runtime.text(front + lay_out_text(call.runtime, text, layout));
}

Object format_text(Call& call) {
    const Arguments arguments{call.arguments.positional, call.keywords()};
    return call.runtime.text(format_with_braces(call.runtime, call.self.text, arguments));
}

Object format_from_dict(Call& call) {
    if (!call[0].is(Type::dict)) call.fail("needs a dict");
    return call.runtime.text(format_with_braces(call.runtime, call.self.text, {{}, call[0]}));
}

constexpr Builtin methods[] = {
    {"capitalize", 0, 0, change_case},
    {"casefold", 0, 0, change_case},
    {"center", 1, 2, justify},
    {"count", 1, 3, count_text},
    {"endswith", 1, 3, has_affix},
    {"find", 1, 3, find_text},
    {"format", 0, Call::unlimited, format_text},
    {"format_map", 1, 1, format_from_dict},
    {"index", 1, 3, find_text},
    {"isalnum", 0, 0, classify},
    {"isalpha", 0, 0, classify},
    {"isdecimal", 0, 0, classify},
    {"isdigit", 0, 0, classify},
    {"islower", 0, 0, classify},
    {"isnumeric", 0, 0, classify},
    {"isspace", 0, 0, classify},
    {"isupper", 0, 0, classify},
    {"join", 1, 1, join_texts},
    {"ljust", 1, 2, justify},
    {"lower", 0, 0, change_case},
    {"lstrip", 0, 1, strip},
    {"partition", 1, 1, partition},
    {"removeprefix", 1, 1, remove_affix},
    {"removesuffix", 1, 1, remove_affix},
    {"replace", 2, 3, replace_text},
    {"rfind", 1, 3, find_text},
    {"rindex", 1, 3, find_text},
    {"rjust", 1, 2, justify},
    {"rpartition", 1, 1, partition},
    {"rsplit", 0, 2, split_text},
    {"rstrip", 0, 1, strip},
    {"split", 0, 2, split_text},
    {"splitlines", 0, 1, split_lines},
    {"startswith", 1, 3, has_affix},
    {"strip", 0, 1, strip},
    {"swapcase", 0, 0, change_case},
    {"title", 0, 0, change_case},
    {"upper", 0, 0, change_case},
    {"zfill", 1, 1, justify},
};

}  // namespace

Builtins text_methods() {
    return methods;
}

std::string_view strip_spaces(std::string_view text) {
    return strip_side(strip_side(text, false, is_space), true, is_space);
}

}  // namespace blocksmith::recipe::python
