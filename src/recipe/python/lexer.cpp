#include "recipe/python/lexer.hpp"

#include "recipe/python/characters.hpp"
#include "recipe/python/limits.hpp"

#include <cstdio>

namespace blocksmith::recipe::python {
namespace {

using Kind = Token::Kind;

bool continues_name(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

bool is_string_prefix(std::string_view word) {
    return word.size() <= 2 && word.find_first_not_of("rRuUfFbB") == std::string_view::npos;
}

// These two are apart, so that the functions that each token passes stay small.

[[noreturn, gnu::cold]] void refuse_length(const Source& source, Place place) {
    source.fail(place, "the file is longer than the limit of " + std::to_string(max_tokens) + " words and signs");
}

[[noreturn, gnu::cold]] void refuse_character(const Source& source, Place place, std::string_view character) {
    char code[16];
    std::snprintf(code, sizeof code, "U+%04X", static_cast<unsigned>(code_of(character)));
    const std::string shown = code_of(character) < ' ' ? "" : in_quotes(character) + " ";
    source.fail(place, "the character " + shown + "(" + code + ") has no meaning outside quotes",
                character.size() > 1 ? "if it was pasted, type a plain quote, hyphen or space instead" : "");
}

}  // namespace

std::vector<Token> Lexer::read() && {
    if (text_.size() > max_source_bytes) {
        source_.fail({}, "the file is larger than the limit of " + std::to_string(max_source_bytes >> 20) + " MiB");
    }
    tokens_.reserve(std::min(text_.size() / 5, max_tokens));
    for (read_indentation(); at_ < text_.size(); read_indentation()) {
        for (skip_blanks(); at_ < text_.size() && peek() != '\n'; skip_blanks()) read_token();
        if (!brackets_.empty()) {
            const Token& open = tokens_[brackets_.back()];
            source_.fail(open.place, "this " + in_quotes(open.text) + " is never closed");
        }
        add(Kind::newline, here());
    }
    for (; indentations_.size() > 1; indentations_.pop_back()) add(Kind::dedent, here());
    add(Kind::end, here());
    return std::move(tokens_);
}

Place Lexer::here() {
    for (; line_end_ < at_; line_end_ = text_.find('\n', counted_)) {
        place_ = {place_.line + 1, 1};
        counted_ = line_end_ + 1;
    }
    const std::size_t passed = at_ - counted_;
    place_.column += static_cast<int>(is_ascii_ ? passed : count_characters(text_.substr(counted_, passed)));
    counted_ = at_;
    return place_;
}

void Lexer::add(Kind kind, Place place, std::string_view text) {
    if (tokens_.size() >= max_tokens) refuse_length(source_, place);
    tokens_.push_back({kind, place, text});
}

/// Moves to the first token of the next line that has one.
void Lexer::read_indentation() {
    Indentation found;
    for (;; ++at_) {
        if (peek() == '#') read_comment();
        const char c = peek();
        if (c != ' ' && c != '\t' && c != '\n' && c != '\f') break;
        found = {c == '\t' ? found.width / 8 * 8 + 8 : found.width + 1, found.characters + 1};
        if (c == '\n' || c == '\f') found = {};
    }
    if (at_ == text_.size()) return;
    const Indentation last = indentations_.back();
    if (found.width > last.width && found.characters > last.characters) {
        indentations_.push_back(found);
        return add(Kind::indent, here());
    }
    for (; found.width < indentations_.back().width; indentations_.pop_back()) add(Kind::dedent, here());
    if (found.width != indentations_.back().width || found.characters != indentations_.back().characters) {
        source_.fail(here(), "this line's indentation matches no block around it", "check for tabs mixed with spaces");
    }
}

/// Stops at a line break only outside brackets.
void Lexer::skip_blanks() {
    for (;;) {
        const char c = peek();
        if (c == ' ' || c == '\t' || c == '\f' || (c == '\n' && !brackets_.empty())) {
            ++at_;
        } else if (c == '#') {
            read_comment();
        } else if (c == '\\') {
            if (peek(1) != '\n')
                source_.fail(here(), "nothing may follow a '\\' that continues a line, not even a space");
            at_ += 2;
        } else {
            return;
        }
    }
}

void Lexer::read_comment() {
    const std::size_t end = std::min(text_.find('\n', at_), text_.size());
    if (keeps_comments_) add(Kind::comment, here(), text_.substr(at_ + 1, end - at_ - 1));
    at_ = end;
}

void Lexer::read_token() {
    const char c = peek();
    if (c == '\'' || c == '"') return read_unprefixed_string();
    if (is_digit(c) || (c == '.' && is_digit(peek(1)))) return read_number();
    if (!continues_name(c)) return read_symbol();
    const Place place = here();
    const std::size_t start = at_;
    while (continues_name(peek())) ++at_;
    const std::string_view word = text_.substr(start, at_ - start);
    if ((peek() == '\'' || peek() == '"') && is_string_prefix(word)) return read_string(word, place);
    add(Kind::name, place, word);
}

/// Takes all that could belong to it, so that 1.2.3 is refused as a whole.
void Lexer::read_number() {
    const Place place = here();
    const std::size_t start = at_;
    const bool is_hexadecimal = ahead_is("0x") || ahead_is("0X");
    while (continues_name(peek()) || peek() == '.') {
        const bool signed_exponent = !is_hexadecimal && (peek() | 0x20) == 'e' && (peek(1) == '+' || peek(1) == '-');
        at_ += signed_exponent ? 2 : 1;
    }
    add(Kind::number, place, text_.substr(start, at_ - start));
}

void Lexer::read_symbol() {
    const Place place = here();
    const char c = peek();
    std::size_t length = 1;
    if (is_one_of(c, "()[]{}")) {
        match_bracket(c, place);
    } else if (is_one_of(c, "+-*/%&|^<>=!:")) {
        if (peek(1) == c && is_one_of(c, "*/<>")) ++length;
        if (peek(length) == '=') ++length;
    } else if (!is_one_of(c, ",.;~@")) {
        refuse_character(source_, place, first_character(text_.substr(at_)));
    }
    add(Kind::symbol, place, text_.substr(at_, length));
    at_ += length;
}

void Lexer::match_bracket(char symbol, Place place) {
    if (is_one_of(symbol, "([{")) {
        brackets_.push_back(tokens_.size());
        return;
    }
    if (brackets_.empty()) source_.fail(place, std::string("this '") + symbol + "' closes nothing");
    Token& open = tokens_[brackets_.back()];
    const char opened = open.text[0];
    if (opened != (symbol == ')' ? '(' : symbol == ']' ? '[' : '{')) {
        source_.fail(place, std::string("this '") + symbol + "' does not match the '" + opened + "' on line " +
                                std::to_string(open.place.line));
    }
    open.bracketed = tokens_.size() - brackets_.back() + 1;
    brackets_.pop_back();
}

}  // namespace blocksmith::recipe::python
