#include "document/toml.hpp"

#include "document/text_file.hpp"
#include "system/error.hpp"

#include <blocksmith/text.hpp>

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

namespace blocksmith {
namespace {

/// Above what an easyconfig may have, so that each can be converted.
constexpr std::size_t max_depth = 128;
constexpr std::size_t max_values = 1'000'000;

/// The place of the last character of the string that starts at `at`.
std::size_t end_of_string(std::string_view text, std::size_t at) {
    const char mark = text[at];
    const std::string triple(3, mark);
    const std::string_view quote = std::string_view(triple).substr(text.substr(at).starts_with(triple) ? 0 : 2);
    for (at += quote.size(); at < text.size(); at += mark == '"' && text[at] == '\\' ? 2 : 1) {
        if (text[at] != mark || !text.substr(at).starts_with(quote)) continue;
        // A string of several lines may end with further quotes of its own.
        return quote.size() == 1 ? at : std::min(text.find_first_not_of(mark, at), text.size()) - 1;
    }
    return text.size();
}

/// Throws an input error if the text nests too deeply or has too many values. It comes before toml++, which bounds
/// brackets but not dotted keys, and would overflow the stack.
void check_toml_limits(std::string_view text, const std::string& file) {
    std::vector<std::size_t> open{0};  // the depth inside each bracket
    std::size_t depth = 0, values = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        switch (text[at]) {
            case '"':
            case '\'': at = end_of_string(text, at); continue;
            case '#': at = std::min(text.find('\n', at), text.size()) - 1; continue;
            case '\n': depth = open.back(); continue;
            case ']':
            case '}':
                if (open.size() > 1) open.pop_back();
                continue;
            case '[':
            case '{': open.push_back(++depth); break;
            case '.': ++depth; break;
            case ',': depth = open.back(); break;
            case '=': break;
            default: continue;
        }
        if (++values <= max_values && depth <= max_depth) continue;
        const Position here{file, static_cast<int>(std::count(text.data(), text.data() + at, '\n')) + 1};
        throw Error::input(depth > max_depth
                               ? "keys and brackets are nested more than " + std::to_string(max_depth) + " deep"
                               : "the file has more than the limit of " + std::to_string(max_values) + " values",
                           here);
    }
}

Node convert(const toml::node& source, const std::string& file) {
    Node node;
    node.line = static_cast<int>(source.source().begin.line);
    node.column = static_cast<int>(source.source().begin.column);
    if (const auto* table = source.as_table()) {
        node.shape = Node::Shape::table;
        for (const auto& [key, value] : *table) {
            Node& child = node.children.emplace_back(convert(value, file));
            child.key = key.str();
            child.key_line = static_cast<int>(key.source().begin.line);
            child.key_column = static_cast<int>(key.source().begin.column);
        }
        // toml++ sorts keys by name, but their order has meaning, as in modextrapaths.
        std::ranges::sort(node.children, [](const Node& left, const Node& right) {
            return std::pair(left.key_line, left.key_column) < std::pair(right.key_line, right.key_column);
        });
    } else if (const auto* array = source.as_array()) {
        node.shape = Node::Shape::list;
        for (const toml::node& item : *array) node.children.push_back(convert(item, file));
    } else if (const auto* text = source.as_string()) {
        node.scalar = text->get();
    } else if (const auto* integer = source.as_integer()) {
        node.scalar = integer->get();
    } else if (const auto* real = source.as_floating_point()) {
        node.scalar = real->get();
    } else if (const auto* boolean = source.as_boolean()) {
        node.scalar = boolean->get();
    } else {
        throw Error::input("TOML reads this as a date or time", {file, node.line, node.column})
            .with_suggestion("put it in quotes");
    }
    return node;
}

/// toml++ says what it expected. This says what to write, for the usual slips of those who know easyconfigs.
const char* hint_for(std::string_view description) {
    constexpr const char* unclosed = "is the closing quote missing? Text of several lines goes in three quotes";
    constexpr const char* unquoted = "text goes in straight quotes, a list in [ ], and None is { none = true }";
    constexpr std::pair<const char*, const char*> hints[] = {
        {"string: unescaped control characters", unclosed},
        {"string: control characters", unclosed},
        {"string: encountered end-of-file", unclosed},
        {"unknown escape sequence", "a backslash is kept as it is in single quotes"},
        {"expected 'true', saw 'T", "true is written in lower case; text goes in quotes"},
        {"expected 'false', saw 'F", "false is written in lower case; text goes in quotes"},
        {"could not determine value type", unquoted},
        {"parsing boolean", unquoted},
        {"parsing floating-point", unquoted},
        {"parsing decimal integer", unquoted},
        {"expected '=', saw ':'", "a table is written { key = value }"},
        {"closing '}', saw '\\n'", "a table in { } stays on one line; a longer one goes under a [header]"}};
    for (const auto& [words, hint] : hints) {
        if (contains(description, words)) return hint;
    }
    return "";
}

}  // namespace

Document parse_toml(std::string_view text, const std::string& file) {
    check_toml_limits(text, file);
    try {
        return {file, convert(toml::parse(text), file)};
    } catch (const toml::parse_error& error) {
        const toml::source_position place = error.source().begin;
        throw Error::input("not valid TOML: " + std::string(error.description()),
                           {file, static_cast<int>(place.line), static_cast<int>(place.column)})
            .with_suggestion(hint_for(error.description()));
    }
}

std::string toml_text(const std::string& text, bool may_span_lines) {
    toml::format_flags flags = toml::format_flags::allow_unicode_strings;
    const bool spans_lines = contains(text, "\n");
    if (may_span_lines) flags |= toml::format_flags::allow_multi_line_strings;
    if (text.find_first_of("\"\\") != std::string::npos && !contains(text, "'") && (may_span_lines || !spans_lines))
        flags |= toml::format_flags::allow_literal_strings;
    const toml::value<std::string> value(text);
    std::ostringstream stream;
    stream << toml::toml_formatter(value, flags);
    // TOML drops a line break that follows the opening quotes, which would be the text's own.
    return may_span_lines && spans_lines ? stream.str().insert(3, "\n") : stream.str();
}

Document read_toml(const std::string& path) {
    return parse_toml(read_text_file(path), path);
}

}  // namespace blocksmith
