#include "recipe/python/parser.hpp"

namespace blocksmith::recipe::python {
namespace {

/// From 1 for the loosest; 0 for what is no arithmetic operator.
int precedence_of(const Token& token) {
    constexpr std::pair<std::string_view, int> operators[] = {{"|", 1},  {"^", 2},  {"&", 3}, {"<<", 4},
                                                              {">>", 4}, {"+", 5},  {"-", 5}, {"*", 6},
                                                              {"/", 6},  {"//", 6}, {"%", 6}};
    if (token.kind != Token::Kind::symbol || is_one_of(token.text[0], ",)]}:=")) return 0;
    for (const auto& [symbol, precedence] : operators) {
        if (symbol == token.text) return precedence;
    }
    return 0;
}

bool ends_expression(const Token& token) {
    return token.kind == Token::Kind::newline ||
           (token.kind == Token::Kind::symbol && token.text.size() == 1 && is_one_of(token.text[0], ",)]}:="));
}

}  // namespace

bool Parser::at_value() const {
    if (at(Token::Kind::name)) return !is_keyword(peek().text) || at("not") || at("lambda");
    if (at(Token::Kind::symbol)) return at("(") || at("[") || at("{") || at("-") || at("+") || at("~") || at("*");
    return at(Token::Kind::text) || at(Token::Kind::number) || at(Token::Kind::format_start);
}

/// One, or a tuple without parentheses.
Syntax Parser::expressions() {
    Syntax first = item();
    if (!at(",")) return first;
    Syntax tuple = starting_with(Kind::tuple, std::move(first));
    while (accept(",") && at_value()) tuple.add(item());
    return tuple;
}

Syntax Parser::item() {
    if (accept("*")) return starting_with(Kind::star, arithmetic());
    if (!at(":=", 1)) return expression();
    Syntax target = name();
    check_target(target);
    ++next_;
    return starting_with(Kind::binding, std::move(target)).with(expression());
}

Syntax Parser::expression() {
    // Most expressions are a single token or pair of brackets, and need not pass through every level of precedence.
    if (ends_expression(peek(1)) && (at(Token::Kind::text) || at(Token::Kind::name)) && !at("lambda")) return atom();
    const Level level = deeper();
    if (peek().bracketed > 0 && ends_expression(peek(peek().bracketed))) return atom();
    if (at("lambda")) {
        Syntax function = take(Kind::function).with(parameters(":"));
        expect(":");
        return std::move(function).with(starting_with(Kind::jump, expression(), "return"));
    }
    Syntax value = logic("or");
    if (!accept("if")) return value;
    Syntax conditional = starting_with(Kind::conditional, std::move(value)).with(logic("or"));
    expect("else");
    return std::move(conditional).with(expression());
}

Syntax Parser::logic(std::string_view word) {
    const auto operand = [&] { return word == "or" ? logic("and") : negation(); };
    Syntax first = operand();
    if (!at(word)) return first;
    Syntax chain = starting_with(Kind::logic, std::move(first), word);
    while (accept(word)) chain.add(operand());
    return chain;
}

Syntax Parser::negation() {
    if (!at("not")) return comparison();
    const Level level = deeper();
    return take(Kind::unary).with(negation());
}

Syntax Parser::comparison() {
    const auto at_operator = [&] {
        return at("==") || at("!=") || at("<") || at("<=") || at(">") || at(">=") || at("in") || at("is") ||
               (at("not") && at("in", 1));
    };
    Syntax first = arithmetic();
    if (ends_expression(peek()) || !at_operator()) return first;
    Syntax chain = starting_with(Kind::comparison, std::move(first));
    while (at_operator()) {
        Syntax operation = take(Kind::operation);
        if (operation.text == "not" && accept("in")) operation.text = "not in";
        if (operation.text == "is" && accept("not")) operation.text = "is not";
        chain.add(std::move(operation).with(arithmetic()));
    }
    return chain;
}

/// Each right operand takes all that binds tighter, so the chain is evaluated from left to right.
Syntax Parser::arithmetic(int precedence) {
    Syntax first = unary();
    if (precedence_of(peek()) < precedence) return first;
    Syntax chain = starting_with(Kind::arithmetic, std::move(first));
    for (int found = precedence_of(peek()); found >= precedence; found = precedence_of(peek())) {
        chain.add(take(Kind::operation).with(arithmetic(found + 1)));
    }
    return chain;
}

Syntax Parser::unary() {
    if (at("-") || at("+") || at("~")) {
        const Level level = deeper();
        return take(Kind::unary).with(unary());
    }
    Syntax base = access();
    if (!at("**")) return base;
    const Level level = deeper();
    return starting_with(Kind::arithmetic, std::move(base)).with(take(Kind::operation).with(unary()));
}

Syntax Parser::access() {
    Syntax value = atom();
    if (!at(".") && !at("(") && !at("[")) return value;
    const Level level = deeper();
    Syntax chain = starting_with(Kind::access, std::move(value));
    for (;;) {
        if (accept(".")) {
            chain.add(name()).kind = Kind::attribute;
        } else if (at("(")) {
            chain.add(arguments());
        } else if (at("[")) {
            chain.add(subscript());
        } else {
            return chain;
        }
    }
}

Syntax Parser::arguments() {
    Syntax call = take(Kind::call);
    while (!accept(")")) {
        if (at("*") || at("**")) {
            call.add(take(at("*") ? Kind::star : Kind::double_star).with(expression()));
        } else if (at(Token::Kind::name) && at("=", 1)) {
            Syntax keyword = take(Kind::keyword);
            ++next_;
            call.add(std::move(keyword).with(expression()));
        } else {
            Syntax value = item();
            call.add(at("for") ? comprehension(std::move(value), "(") : std::move(value));
        }
        if (!continues_list(")")) break;
    }
    return call;
}

Syntax Parser::subscript() {
    Syntax subscript = take(Kind::subscript);
    Syntax index = at(":") ? Syntax() : expressions();
    if (accept(":")) {
        index = starting_with(Kind::slice, std::move(index));
        index.add(at_value() ? expression() : Syntax());
        index.add(accept(":") && at_value() ? expression() : Syntax());
    }
    expect("]");
    return std::move(subscript).with(std::move(index));
}

}  // namespace blocksmith::recipe::python
