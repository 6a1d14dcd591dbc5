#include "recipe/python/numbers.hpp"
#include "recipe/python/parser.hpp"

namespace blocksmith::recipe::python {
namespace {

bool is_number(std::string_view text) {
    if (read_integer(text, 0)) return true;
    return text.find_first_of(".eE") != std::string_view::npos && read_real(text);
}

}  // namespace

Syntax Parser::atom() {
    if (at(Token::Kind::text) || at(Token::Kind::format_start)) return strings();
    if (at("(")) return display(Kind::tuple, ")");
    if (at("[")) return display(Kind::list, "]");
    if (at("{")) return display(Kind::dict, "}");
    if (at(Token::Kind::name) && !is_keyword(peek().text)) return name();
    if (!at(Token::Kind::number)) unexpected("a value");
    if (!is_number(peek().text)) {
        source_.fail(peek().place, in_quotes(peek().text) + " is not a number, or not one that fits 64 bits",
                     "quote the version or other text; an octal number starts with 0o");
    }
    return take(Kind::number);
}

Syntax Parser::name() {
    if (!at(Token::Kind::name) || is_keyword(peek().text)) unexpected("a name");
    refuse_unsupported_word();
    return take(Kind::name);
}

/// Neighbouring texts are one text.
Syntax Parser::strings() {
    const auto is_string = [](const Token& token) {
        return token.kind == Token::Kind::text || token.kind == Token::Kind::format_start;
    };
    if (at(Token::Kind::text) && !is_string(peek(1))) return take(Kind::text);
    Syntax format{Kind::format, peek().place};
    while (is_string(peek())) {
        Syntax start = take(Kind::text);
        if (tokens_[next_ - 1].kind == Token::Kind::text) {
            format.add(std::move(start));
        } else {
            format_pieces(format);
            ++next_;
        }
    }
    return format;
}

void Parser::format_pieces(Syntax& format) {
    const Level level = deeper();
    while (at(Token::Kind::text) || at("{")) {
        if (at(Token::Kind::text)) {
            format.add(take(Kind::text));
            continue;
        }
        Syntax field = take(Kind::field).with(expressions());
        field.text = at(Token::Kind::conversion) ? take(Kind::text).text : "";
        Syntax& spec = field.add({Kind::format, field.place});
        if (accept(":")) format_pieces(spec);
        expect("}");
        format.add(std::move(field));
    }
}

/// Anything in brackets. Braces hold a dict until an item shows that they hold a set.
Syntax Parser::display(Kind kind, std::string_view closing) {
    Syntax display = take(kind);
    while (!accept(closing)) {
        Syntax value = kind == Kind::dict ? braced_item() : item();
        const bool is_first = display.children.empty();
        if (is_first && at("for")) {
            Syntax result = comprehension(std::move(value), display.text);
            result.place = display.place;
            expect(closing);
            return result;
        }
        if (is_first && kind == Kind::tuple && accept(closing)) return value;
        if (kind == Kind::dict) {
            const Kind needed = value.is(Kind::pair) || value.is(Kind::double_star) ? Kind::dict : Kind::set;
            if (!is_first && needed != display.kind) {
                source_.fail(value.place, "these braces mix 'key: value' with single values", "is a ':' a ',' here?");
            }
            display.kind = needed;
        }
        if (is_first) display.children.reserve(4);
        display.add(std::move(value));
        if (!continues_list(closing)) break;
    }
    return display;
}

Syntax Parser::braced_item() {
    if (accept("**")) return starting_with(Kind::double_star, arithmetic());
    Syntax key = item();
    if (!accept(":")) return key;
    return starting_with(Kind::pair, std::move(key)).with(expression());
}

Syntax Parser::comprehension(Syntax element, std::string_view bracket) {
    Syntax result = starting_with(Kind::comprehension, std::move(element), bracket);
    while (at("for") || at("if")) {
        if (accept("if")) {
            result.add(logic("or"));
            continue;
        }
        Syntax clause = take(Kind::for_clause).with(targets());
        expect("in");
        result.add(std::move(clause).with(logic("or")));
    }
    return result;
}

/// Takes the comma or the closing bracket after an item.
bool Parser::continues_list(std::string_view closing) {
    if (accept(",")) return true;
    if (!accept(closing)) unexpected("',' or " + in_quotes(closing), at_value() ? "is a comma missing before it?" : "");
    return false;
}

}  // namespace blocksmith::recipe::python
