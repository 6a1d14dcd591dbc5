#pragma once

#include "recipe/python/source.hpp"

namespace blocksmith::recipe::python {

/// An f-string is format_start, its texts and fields, and format_end. A field is "{", an expression, perhaps a
/// conversion, perhaps ":" with more texts and fields, and "}".
struct Token {
    enum class Kind {
        name,
        symbol,
        number,
        text,
        format_start,
        format_end,
        conversion,
        newline,
        indent,
        dedent,
        comment,
        end
    };

    Kind kind;
    Place place;
    std::string_view text;      ///< for a text, with its escapes replaced
    std::size_t bracketed = 0;  ///< for an opening bracket: the tokens up to the closing one, with both
};

class Lexer {
public:
    explicit Lexer(Source& source, bool keeps_comments = false)
        : source_(source), text_(source.text()), keeps_comments_(keeps_comments) {}

    /// The last token is `end`.
    std::vector<Token> read() &&;

private:
    struct Indentation {
        int width = 0;       ///< a tab moves to the next multiple of 8
        int characters = 0;  ///< lines must compare alike by both measures
    };
    struct Quoting {
        std::string_view quote;
        bool raw;
        bool formatted;
        Place start;
    };

    char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
    bool ahead_is(std::string_view text) const { return text_.substr(at_).starts_with(text); }
    Place here();
    void add(Token::Kind kind, Place place, std::string_view text = {});

    void read_indentation();
    void skip_blanks();
    void read_comment();
    void read_token();
    void read_number();
    void read_symbol();
    void match_bracket(char symbol, Place place);

    // In string_lexer.cpp.
    void read_unprefixed_string();
    void read_string(std::string_view prefix, Place start);
    void read_pieces(const Quoting& quoting, bool in_spec);
    std::string_view read_literal(const Quoting& quoting, bool in_spec);
    void read_escape(const Quoting& quoting, std::string& into);
    char32_t read_code(int base, std::size_t least, std::size_t most);
    void read_field(const Quoting& quoting);

    Source& source_;
    std::string_view text_;
    bool keeps_comments_;
    std::size_t at_ = 0;
    std::size_t counted_ = 0;  ///< the offset that `place_` is for
    Place place_{1, 1};
    std::size_t line_end_ = text_.find('\n');  ///< of the line that `place_` is in
    bool is_ascii_ = is_ascii(text_);
    int field_depth_ = 0;
    std::vector<Token> tokens_;
    std::vector<Indentation> indentations_{{}};
    std::vector<std::size_t> brackets_;  ///< the tokens of those that are open
};

}  // namespace blocksmith::recipe::python
