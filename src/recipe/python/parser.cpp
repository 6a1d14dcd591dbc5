#include "recipe/python/parser.hpp"

#include "recipe/python/limits.hpp"

#include <algorithm>

namespace blocksmith::recipe::python {
namespace {

/// Most names are longer, and need not be compared with each keyword.
constexpr std::size_t longest_keyword = std::string_view("continue").size();

/// Each with what to do instead.
constexpr std::pair<std::string_view, std::string_view> unsupported_words[] = {
    {"while", "loop with 'for' over a list or a range"},
    {"try", "test with 'if' first"},
    {"raise", "use 'assert condition, message'"},
    {"global", "return the value from the function"},
    {"nonlocal", "return the value from the function"},
    {"yield", "return a list"},
    {"with", ""},
    {"class", ""},
    {"async", ""},
    {"await", ""},
};

std::string describe(const Token& token) {
    switch (token.kind) {
        case Token::Kind::text:
        case Token::Kind::format_start: return "text";
        case Token::Kind::format_end: return "the end of the f-string";
        case Token::Kind::newline: return "the end of the line";
        case Token::Kind::indent: return "an indented line";
        case Token::Kind::dedent: return "the end of the block";
        case Token::Kind::end: return "the end of the file";
        default: return in_quotes(token.text);
    }
}

}  // namespace

bool is_keyword(std::string_view word) {
    constexpr std::string_view keywords[] = {
        "and", "as",   "assert", "break",  "continue", "def", "del",    "elif", "else", "except", "finally",
        "for", "from", "if",     "import", "in",       "is",  "lambda", "not",  "or",   "pass",   "return"};
    const auto is_word = [&](std::string_view keyword) { return word.starts_with(keyword[0]) && word == keyword; };
    return word.size() <= longest_keyword && std::ranges::any_of(keywords, is_word);
}

Syntax starting_with(Syntax::Kind kind, Syntax first, std::string_view text) {
    Syntax part{kind, first.place, text};
    part.children.reserve(2);
    part.add(std::move(first));
    return part;
}

Syntax Parser::file() {
    Syntax block{Kind::block};
    while (!at(Token::Kind::end)) statement(block);
    return block;
}

Syntax Parser::take(Kind kind) {
    const Token& token = peek();
    ++next_;
    return {kind, token.place, token.text};
}

void Parser::expect(std::string_view word) {
    if (!accept(word)) unexpected(in_quotes(word), at("=") ? "'==' compares" : "");
}

void Parser::unexpected(std::string_view wanted, std::string_view suggestion) const {
    refuse_unsupported_word();
    source_.fail(peek().place, "expected " + std::string(wanted) + ", but found " + describe(peek()), suggestion);
}

void Parser::refuse_unsupported_word() const {
    if (peek().text.size() > longest_keyword) return;
    for (const auto& [word, instead] : unsupported_words) {
        if (at(word))
            source_.need_python(peek().place, in_quotes(word) + " is not supported in an easyconfig", instead);
    }
}

Level Parser::deeper() {
    return {depth_, max_nesting, source_, peek().place};
}

}  // namespace blocksmith::recipe::python
