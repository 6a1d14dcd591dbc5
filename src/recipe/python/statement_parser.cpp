#include "recipe/python/modules.hpp"
#include "recipe/python/parser.hpp"

#include <utility>

namespace blocksmith::recipe::python {

void Parser::statement(Syntax& block) {
    if (at(Token::Kind::indent)) source_.fail(peek().place, "this line is indented, but no block starts above it");
    if (at("@")) source_.need_python(peek().place, "a decorator is not supported in an easyconfig");
    if (at("if")) {
        block.add(branch());
    } else if (at("for")) {
        block.add(loop());
    } else if (at("def")) {
        block.add(definition());
    } else {
        simple_statements(block);
    }
}

void Parser::simple_statements(Syntax& block) {
    do {
        block.add(simple_statement());
    } while (accept(";") && !at(Token::Kind::newline));
    if (!at(Token::Kind::newline)) unexpected("the end of the line");
    ++next_;
}

Syntax Parser::simple_statement() {
    if (at("pass")) return take(Kind::block);
    if (at("break") || at("continue") || at("return")) return jump();
    if (at("import") || at("from")) return imports();
    if (accept("del")) return starting_with(Kind::removal, targets());
    if (!at("assert")) return assignment();
    return take(Kind::assertion).with(expression()).with(accept(",") ? expression() : Syntax());
}

/// Or an expression on its own.
Syntax Parser::assignment() {
    Syntax first = expressions();
    if (at("=")) {
        Syntax chain = starting_with(Kind::assignment, std::move(first));
        while (accept("=")) {
            check_target(chain.children.back());
            chain.add(expressions());
        }
        return chain;
    }
    const std::string_view symbol = peek().text;
    if (!at(Token::Kind::symbol) || !symbol.ends_with('=') || symbol == ":=") return first;
    check_target(first);
    if (!first.is(Kind::name) && !first.is(Kind::access)) unexpected("'='");
    Syntax update = take(Kind::update);
    update.text.remove_suffix(1);
    return std::move(update).with(std::move(first)).with(expressions());
}

Syntax Parser::imports() {
    Syntax statement = take(Kind::import);
    std::string from;
    if (statement.text == "from") {
        from = dotted_name();
        expect("import");
        if (at("*")) source_.need_python(peek().place, "importing '*' is not supported in an easyconfig");
    }
    const bool in_brackets = !from.empty() && accept("(");
    do {
        statement.add(imported(from));
    } while (accept(",") && !(in_brackets && at(")")));
    if (in_brackets) expect(")");
    return statement;
}

Syntax Parser::imported(const std::string& from) {
    Syntax target{Kind::name, peek().place, peek().text};
    std::string source = from.empty() ? dotted_name() : from + "." + std::string(name().text);
    if (accept("as")) {
        target = name();
    } else if (from.empty()) {
        source = target.text;  // `import os.path` gives os
    }
    check_target(target);
    return std::move(target).with({Kind::text, {}, source_.keep(std::move(source))});
}

/// Of a module that we have.
std::string Parser::dotted_name() {
    const Place place = peek().place;
    std::string dotted(name().text);
    while (accept(".")) dotted.append(".").append(name().text);
    if (!is_known_module(dotted))
        source_.need_python(place, "the module " + in_quotes(dotted) + " is not supported in an easyconfig");
    return dotted;
}

Syntax Parser::jump() {
    Syntax jump = take(Kind::jump);
    const bool returns = jump.text == "return";
    if (returns ? !in_function_ : !in_loop_) {
        source_.fail(jump.place, in_quotes(jump.text) + " is outside a " + (returns ? "function" : "loop"));
    }
    return std::move(jump).with(returns && at_value() ? expressions() : Syntax());
}

Syntax Parser::body() {
    const Level level = deeper();
    expect(":");
    Syntax block{Kind::block, peek().place};
    if (!at(Token::Kind::newline)) {
        simple_statements(block);
        return block;
    }
    ++next_;
    if (!at(Token::Kind::indent)) unexpected("an indented block");
    ++next_;
    while (!at(Token::Kind::dedent)) statement(block);
    ++next_;
    return block;
}

Syntax Parser::branch() {
    Syntax branch = take(Kind::branch);
    do {
        branch.add(item());
        branch.add(body());
    } while (accept("elif"));
    if (accept("else")) {
        branch.add({});
        branch.add(body());
    }
    return branch;
}

Syntax Parser::loop() {
    Syntax loop = take(Kind::loop).with(targets());
    expect("in");
    loop.add(expressions());
    const bool was_in_loop = std::exchange(in_loop_, true);
    loop.add(body());
    in_loop_ = was_in_loop;
    return std::move(loop).with(accept("else") ? body() : Syntax{Kind::block});
}

/// As an assignment of the function to its name.
Syntax Parser::definition() {
    ++next_;
    Syntax assignment = starting_with(Kind::assignment, name());
    check_target(assignment[0]);
    Syntax function{Kind::function, assignment.place, assignment[0].text};
    expect("(");
    function.add(parameters(")"));
    expect(")");
    const bool was_in_loop = std::exchange(in_loop_, false);
    const bool was_in_function = std::exchange(in_function_, true);
    function.add(body());
    in_loop_ = was_in_loop;
    in_function_ = was_in_function;
    return std::move(assignment).with(std::move(function));
}

/// Each is a keyword, a star or a double star, whose `text` is its name.
Syntax Parser::parameters(std::string_view end) {
    Syntax list{Kind::list};
    while (!at(end)) {
        const Kind kind = accept("*") ? Kind::star : accept("**") ? Kind::double_star : Kind::keyword;
        Syntax parameter = name();
        parameter.kind = kind;
        parameter.add(kind == Kind::keyword && accept("=") ? expression() : Syntax());
        list.add(std::move(parameter));
        if (!accept(",")) break;
    }
    return list;
}

/// What follows `for` or `del`, where `in` is no operator.
Syntax Parser::targets() {
    const auto one = [&] { return accept("*") ? starting_with(Kind::star, arithmetic()) : arithmetic(); };
    Syntax target = one();
    if (at(",")) {
        target = starting_with(Kind::tuple, std::move(target));
        while (accept(",") && at_value()) target.add(one());
    }
    check_target(target);
    return target;
}

void Parser::check_target(const Syntax& target) const {
    if (target.is(Kind::name) && target.text != "True" && target.text != "False" && target.text != "None") return;
    if (target.is(Kind::access) && target.children.back().is(Kind::subscript)) return;
    if (!target.is(Kind::tuple) && !target.is(Kind::list)) {
        source_.fail(target.place, "only a name or an item of a list or dict can be given a value");
    }
    int stars = 0;
    for (const Syntax& part : target.children) {
        stars += part.is(Kind::star);
        if (stars > 1) source_.fail(part.place, "only one name can have a '*' here");
        check_target(part.is(Kind::star) ? part[0] : part);
    }
}

}  // namespace blocksmith::recipe::python
