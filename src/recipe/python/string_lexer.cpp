#include "recipe/python/characters.hpp"
#include "recipe/python/lexer.hpp"
#include "recipe/python/limits.hpp"

#include <blocksmith/encoding.hpp>
#include <blocksmith/text.hpp>

namespace blocksmith::recipe::python {

using Kind = Token::Kind;

/// Most of a recipe is text on one line with no escape, which needs no look at each character.
void Lexer::read_unprefixed_string() {
    const Place start = here();
    const std::string_view rest_of_line = text_.substr(0, line_end_).substr(at_ + 1);
    const std::string_view text = rest_of_line.substr(0, rest_of_line.find(peek()));
    if (text.empty() || text.size() == rest_of_line.size() || text.find('\\') != std::string_view::npos)
        return read_string("", start);
    add(Kind::text, start, text);
    at_ += text.size() + 2;
}

void Lexer::read_string(std::string_view prefix, Place start) {
    const std::string letters = prefix.empty() ? "" : to_lower(prefix);
    if (!letters.empty() && !contains(Strings{"r", "u", "f", "rf", "fr"}, letters)) {
        source_.need_python(start, "the prefix " + in_quotes(prefix) + " is not supported",
                            "a recipe holds text, not bytes");
    }
    const bool triple = peek(1) == peek() && peek(2) == peek();
    const Quoting quoting{text_.substr(at_, triple ? 3 : 1), letters.find('r') != std::string::npos,
                          letters.find('f') != std::string::npos, start};
    at_ += quoting.quote.size();
    if (quoting.formatted) {
        add(Kind::format_start, start);
        read_pieces(quoting, false);
        add(Kind::format_end, here());
    } else {
        add(Kind::text, start, read_literal(quoting, false));
    }
    at_ += quoting.quote.size();
}

/// Up to the closing quote, or the "}" that ends a format spec.
void Lexer::read_pieces(const Quoting& quoting, bool in_spec) {
    for (;;) {
        const Place place = here();
        add(Kind::text, place, read_literal(quoting, in_spec));
        if (peek() != '{') return;
        read_field(quoting);
    }
}

/// Text without escapes is not copied.
std::string_view Lexer::read_literal(const Quoting& quoting, bool in_spec) {
    std::string unescaped;
    const std::size_t start = at_;
    std::size_t copied = at_;
    const char quote = quoting.quote[0];
    for (;;) {
        const char c = peek();
        if (c == quote && ahead_is(quoting.quote)) break;
        if (at_ >= text_.size() || (c == '\n' && quoting.quote.size() == 1)) {
            source_.fail(quoting.start, "the text that starts here has no closing quote",
                         c == '\n' ? "text of several lines needs three quotes on each side" : "");
        }
        const bool is_brace = quoting.formatted && (c == '{' || c == '}');
        if (!is_brace && c != '\\') {
            ++at_;
            continue;
        }
        if (is_brace && (in_spec || (c == '{' && peek(1) != '{'))) break;
        if (is_brace && peek(1) != c) source_.fail(here(), "a lone '}' in an f-string", "write '}}'");
        unescaped += text_.substr(copied, at_ - copied);
        if (is_brace) {
            unescaped += c;
            at_ += 2;
        } else {
            read_escape(quoting, unescaped);
        }
        copied = at_;
    }
    const std::string_view rest = text_.substr(copied, at_ - copied);
    return copied == start ? rest : source_.keep(std::move(unescaped.append(rest)));
}

void Lexer::read_escape(const Quoting& quoting, std::string& into) {
    const char c = peek(1);
    const std::size_t simple = std::string_view("\\'\"abfnrtv").find(c);
    ++at_;
    if (quoting.raw) {
        into += '\\';
        if (simple < 3 || c == '\n') into += text_[at_++];
    } else if (c == '\n') {
        ++at_;
    } else if (simple != std::string_view::npos) {
        into += "\\'\"\a\b\f\n\r\t\v"[simple];
        ++at_;
    } else if (digit_value(c) < 8) {
        append_utf8(into, read_code(8, 1, 3));
    } else if (c == 'x' || c == 'u' || c == 'U') {
        ++at_;
        const std::size_t digits = c == 'x' ? 2 : c == 'u' ? 4 : 8;
        append_utf8(into, read_code(16, digits, digits));
    } else if (c == 'N') {
        source_.need_python(here(), "the escape \\N is not supported",
                            "write the character itself, or \\\\ for a backslash");
    } else {
        into += '\\';
    }
}

char32_t Lexer::read_code(int base, std::size_t least, std::size_t most) {
    const Place place = here();
    char32_t code = 0;
    std::size_t digits = 0;
    for (; digits < most && digit_value(peek()) < base; ++digits) code = code * base + digit_value(text_[at_++]);
    if (digits < least || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) {
        source_.fail(place, "this escape is not the code of a character", "write \\\\ for a backslash");
    }
    return code;
}

void Lexer::read_field(const Quoting& quoting) {
    const Place place = here();
    const Level level(field_depth_, max_nesting, source_, place);
    read_symbol();
    const std::size_t depth = brackets_.size();
    const std::size_t first_token = tokens_.size() - 1;
    const std::size_t start = at_;
    const auto at_end_of_expression = [&] {
        const bool stops = peek() == '}' || peek() == ':' || ((peek() == '!' || peek() == '=') && peek(1) != '=');
        return at_ >= text_.size() || (stops && brackets_.size() == depth);
    };
    for (skip_blanks(); !at_end_of_expression(); skip_blanks()) read_token();

    if (peek() == '=') {  // {name=} shows the expression too
        ++at_;
        skip_blanks();
        tokens_.insert(tokens_.begin() + static_cast<std::ptrdiff_t>(first_token),
                       {Kind::text, place, text_.substr(start, at_ - start)});
        ++brackets_.back();
        if (peek() == '}') add(Kind::conversion, here(), "r");
    }
    if (peek() == '!' && is_letter(peek(1))) {
        add(Kind::conversion, here(), text_.substr(at_ + 1, 1));
        at_ += 2;
    }
    if (peek() == ':') {
        add(Kind::symbol, here(), ":");
        ++at_;
        read_pieces(quoting, true);
    }
    if (peek() != '}') source_.fail(place, "this '{' in an f-string is never closed", "write '{{' for a brace");
    read_symbol();
}

}  // namespace blocksmith::recipe::python
