#include "report/escaping.hpp"

#include <blocksmith/encoding.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::report {
namespace {

char32_t code_point(std::string_view character) {
    char32_t point = static_cast<unsigned char>(character[0]);
    if (character.size() > 1) point &= 0xffU >> (character.size() + 1);
    for (const char byte : character.substr(1)) point = point << 6 | (byte & 0x3f);
    return point;
}

bool is_invisible(char32_t point) {
    return (point >= 0x80 && point < 0xa0) || (point >= 0x2028 && point <= 0x202e) ||
           (point >= 0x2066 && point <= 0x2069) || point == 0xfffe || point == 0xffff;
}

bool is_alphanumeric(char byte) {
    return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

// Entities, unlike backslashes, mean the same in tables, lists and inline HTML.
std::string with_entities(const std::string& text, bool is_prose) {
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        const auto is_among = [&](std::string_view bytes) { return contains(bytes, {&byte, 1}); };
        const bool before_word = is_alphanumeric(text[at + 1]) || text[at + 1] == '_';
        const bool in_word = at > 0 && is_alphanumeric(text[at - 1]) && is_alphanumeric(text[at + 1]);
        if (is_among("<>&")) {
            result += xml_text({&byte, 1});
        } else if (is_among("\\`*[]|~$@#!") || (byte == '_' && !in_word)) {
            result += fmt::format("&#{};", static_cast<int>(byte));
        } else {
            result += byte;
        }
        // Forges look for mentions and references after rendering, but not in code. A word joiner hides them.
        if (is_prose && before_word && is_among("@#!~$%&")) result += "&#8288;";
    }
    return result;
}

}  // namespace

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) return std::string(text);
    std::string result;
    while (!text.empty()) {
        const std::size_t length = utf8_length(text);
        const std::string_view character = text.substr(0, std::max<std::size_t>(length, 1));
        const char32_t point = code_point(character);
        if (point == '\t') {
            result += ' ';
        } else if (length == 0 || point < ' ' || point == 0x7f) {
            result += point == '\n' ? "\\n" : fmt::format("\\x{:02x}", static_cast<unsigned>(point));
        } else {
            result += is_invisible(point) ? fmt::format("\\u{:04x}", static_cast<unsigned>(point)) : character;
        }
        text.remove_prefix(character.size());
    }
    return result;
}

std::string shortened(std::string_view text, std::size_t most) {
    std::string line = printable(text);
    if (line.size() <= most) return line;
    const auto boundary = [&](std::size_t at) {
        while (at > 0 && (line[at] & 0xc0) == 0x80) --at;
        return at;
    };
    return line.substr(0, boundary(most / 2)) + "..." + line.substr(boundary(line.size() - most / 2));
}

std::string xml_text(std::string_view text) {
    std::string result;
    for (const char byte : printable(text)) {
        switch (byte) {
            case '<': result += "&lt;"; break;
            case '>': result += "&gt;"; break;
            case '&': result += "&amp;"; break;
            case '"': result += "&quot;"; break;
            case '\'': result += "&#39;"; break;
            default: result += byte;
        }
    }
    return result;
}

std::string markdown_text(std::string_view text) {
    return with_entities(printable(text), true);
}

std::string markdown_code(std::string_view text) {
    const std::string line = printable(text);
    const bool is_plain = !trim(line).empty() && line.find_first_of("`|<>&@\\") == std::string::npos;
    return is_plain ? "`" + line + "`" : "<code>" + with_entities(line, false) + "</code>";
}

std::string markdown_block(const Strings& lines, std::string_view indent, std::string_view language) {
    std::string body;
    for (const std::string& line : lines) body += fmt::format("{}{}\n", indent, printable(line));
    std::size_t longest = 2, run = 0;
    for (const char byte : body) {
        run = byte == '`' ? run + 1 : 0;
        longest = std::max(longest, run);
    }
    return fmt::format("{0}{1}{2}\n{3}{0}{1}\n", indent, std::string(longest + 1, '`'), language, body);
}

}  // namespace blocksmith::report
