#pragma once

#include "recipe/python/lexer.hpp"
#include "recipe/python/syntax.hpp"

namespace blocksmith::recipe::python {

class Parser {
public:
    explicit Parser(Source& source) : source_(source), tokens_(Lexer(source).read()) {}

    /// The whole file as a block. What is not supported is refused here, before anything is evaluated.
    Syntax file();

private:
    using Kind = Syntax::Kind;

    const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
    bool at(Token::Kind kind) const { return peek().kind == kind; }
    /// Whether a keyword or a symbol comes next.
    bool at(std::string_view word, std::size_t ahead = 0) const {
        const Token& token = peek(ahead);
        return token.kind <= Token::Kind::symbol && token.text.size() == word.size() && token.text[0] == word[0] &&
               (word.size() == 1 || token.text == word);
    }
    /// Makes the next token a part without children.
    Syntax take(Kind kind);
    bool accept(std::string_view word) {
        const bool found = at(word);
        next_ += found;
        return found;
    }
    void expect(std::string_view word);
    [[noreturn]] void unexpected(std::string_view wanted, std::string_view suggestion = {}) const;
    void refuse_unsupported_word() const;
    Level deeper();

    // In statement_parser.cpp.
    void statement(Syntax& block);
    void simple_statements(Syntax& block);
    Syntax simple_statement();
    Syntax assignment();
    Syntax imports();
    Syntax imported(const std::string& from);
    std::string dotted_name();
    Syntax jump();
    Syntax body();
    Syntax branch();
    Syntax loop();
    Syntax definition();
    Syntax parameters(std::string_view end);
    Syntax targets();
    void check_target(const Syntax& target) const;

    // In expression_parser.cpp.
    bool at_value() const;
    Syntax expressions();
    Syntax item();
    Syntax expression();
    Syntax logic(std::string_view word);
    Syntax negation();
    Syntax comparison();
    Syntax arithmetic(int precedence = 1);
    Syntax unary();
    Syntax access();
    Syntax arguments();
    Syntax subscript();

    // In atom_parser.cpp.
    Syntax atom();
    Syntax name();
    Syntax strings();
    void format_pieces(Syntax& format);
    Syntax display(Kind kind, std::string_view closing);
    Syntax braced_item();
    Syntax comprehension(Syntax element, std::string_view bracket);
    bool continues_list(std::string_view closing);

    Source& source_;
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
    int depth_ = 0;
    bool in_loop_ = false;
    bool in_function_ = false;
};

bool is_keyword(std::string_view word);
/// A part whose first child is `first`, at its place.
Syntax starting_with(Syntax::Kind kind, Syntax first, std::string_view text = {});

}  // namespace blocksmith::recipe::python
