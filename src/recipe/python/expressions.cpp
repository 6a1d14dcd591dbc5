#include "recipe/python/formatting.hpp"
#include "recipe/python/interpreter.hpp"
#include "recipe/python/library.hpp"
#include "recipe/python/numbers.hpp"
#include "recipe/python/operators.hpp"

namespace blocksmith::recipe::python {

Object Interpreter::evaluate(const Syntax& part) {
    const Level level = deeper(part);
    switch (part.kind) {
        case Kind::absent: return none();
        case Kind::text: return borrowed(part.text);
        case Kind::number: return evaluate_number(part);
        case Kind::name: return read_name(part.text);
        case Kind::format: return text(evaluate_format(part));
        case Kind::list:
        case Kind::tuple:
        case Kind::set: return evaluate_display(part);
        case Kind::dict: return evaluate_dict(part);
        case Kind::comprehension: return evaluate_comprehension(part);
        case Kind::unary: return apply_unary(*this, part.text, evaluate(part[0]));
        case Kind::arithmetic:
        case Kind::comparison: return evaluate_operations(part);
        case Kind::logic: return evaluate_logic(part);
        case Kind::conditional: return evaluate(part[evaluate(part[1]).truthy() ? 0 : 2]);
        case Kind::binding: return evaluate_binding(part);
        case Kind::access: return evaluate_access(part, part.children.size());
        case Kind::function: return evaluate_function(part);
        default: fail("'*' and '**' can only spread a value into a list, tuple, set, dict or call");
    }
}

Object Interpreter::evaluate_number(const Syntax& number) {
    spend_on(number.text);
    const auto whole = read_integer(number.text, 0);
    return whole ? integer(*whole) : real(read_real(number.text).value());
}

std::string Interpreter::evaluate_format(const Syntax& format) {
    const Level level = deeper(format);
    std::string result;
    for (const Syntax& piece : format.children) {
        if (piece.is(Kind::text)) {
            append_within_limit(*this, result, piece.text);
            continue;
        }
        const Object value = evaluate(piece[0]);
        const std::string spec = evaluate_format(piece[1]);
        append_within_limit(*this, result, format_field(*this, value, piece.text, spec));
    }
    here = format.place;
    return result;
}

void Interpreter::add_item(const Syntax& item, Objects& items) {
    if (!item.is(Kind::star)) return items.push_back(evaluate(item));
    const Objects spread = items_of(evaluate(item[0]));
    require_room(items.size() + spread.size(), sizeof(Object));
    items.insert(items.end(), spread.begin(), spread.end());
}

Object Interpreter::evaluate_display(const Syntax& display) {
    Objects items;
    items.reserve(display.children.size());
    for (const Syntax& item : display.children) add_item(item, items);
    here = display.place;
    const Object sequence = container(display.is(Kind::list) ? Type::list : Type::tuple, std::move(items));
    return display.is(Kind::set) ? set_of(sequence) : sequence;
}

Object Interpreter::evaluate_dict(const Syntax& display) {
    const Object dict = container(Type::dict);
    dict.container->items.reserve(display.children.size());
    dict.container->values.reserve(display.children.size());
    spend_memory(display.children.size(), sizeof(Object));
    for (const Syntax& entry : display.children) {
        Object first = evaluate(entry[0]);
        if (entry.is(Kind::pair)) {
            const Object value = evaluate(entry[1]);
            here = first.place = entry.place;
            put(dict, first, value);
        } else {
            if (!first.is(Type::dict)) fail("'**' needs a dict, not a value of type " + first.type_name());
            update(dict, first);
        }
    }
    return dict;
}

Object Interpreter::evaluate_comprehension(const Syntax& comprehension) {
    const Type braced = comprehension[0].is(Kind::pair) ? Type::dict : Type::set;
    const char bracket = comprehension.text[0];
    const Object result = container(bracket == '{' ? braced : bracket == '[' ? Type::list : Type::iterator);
    const Scope* outer = std::exchange(scope_, new_scope(scope_, true));
    run_clauses(comprehension, 1, result);
    scope_ = outer;
    return result;
}

void Interpreter::run_clauses(const Syntax& comprehension, std::size_t clause, const Object& result) {
    const Level level = deeper(comprehension);
    const Syntax& element = comprehension[0];
    if (clause == comprehension.children.size()) {
        const Object item = evaluate(element.is(Kind::pair) ? element[0] : element);
        if (!result.is_keyed()) return append(result, item);
        put(result, item, element.is(Kind::pair) ? evaluate(element[1]) : Object());
    } else if (comprehension[clause].is(Kind::for_clause)) {
        for_each(evaluate(comprehension[clause][1]), [&](const Object& item) {
            assign(comprehension[clause][0], item, true);
            run_clauses(comprehension, clause + 1, result);
            return true;
        });
    } else if (evaluate(comprehension[clause]).truthy()) {
        run_clauses(comprehension, clause + 1, result);
    }
}

Object Interpreter::evaluate_operations(const Syntax& chain) {
    Object left = evaluate(chain[0]);
    for (std::size_t at = 1; at < chain.children.size(); ++at) {
        const Object right = evaluate(chain[at][0]);
        here = chain[at].place;
        if (chain.is(Kind::comparison) && !compare(*this, chain[at].text, left, right)) return boolean(false);
        left = chain.is(Kind::comparison) ? right : apply_binary(*this, chain[at].text, left, right);
    }
    here = left.place = chain.place;
    return chain.is(Kind::comparison) ? boolean(true) : left;
}

Object Interpreter::evaluate_logic(const Syntax& chain) {
    Object value;
    for (const Syntax& operand : chain.children) {
        value = evaluate(operand);
        if (value.truthy() == (chain.text == "or")) break;
    }
    return value;
}

Object Interpreter::evaluate_binding(const Syntax& binding) {
    const Object value = evaluate(binding[1]);
    const Scope* scope = scope_;
    while (scope->is_comprehension) scope = scope->outer;
    bind(*scope, binding[0], value);
    if (!scope->outer) variables_.insert(binding[0].text);
    return value;
}

Object Interpreter::evaluate_access(const Syntax& chain, std::size_t count) {
    Object value = evaluate(chain[0]);
    for (std::size_t at = 1; at < count; ++at) {
        const Syntax& step = chain[at];
        const Level level = deeper(step);
        if (step.is(Kind::attribute)) {
            value = get_attribute(*this, value, step.text);
        } else if (step.is(Kind::subscript)) {
            value = get_item(*this, value, evaluate_subscript(step));
        } else {
            value = call(value, evaluate_arguments(step));
        }
    }
    return value;
}

Subscript Interpreter::evaluate_subscript(const Syntax& subscript) {
    const Syntax& index = subscript[0];
    const Subscript result = index.is(Kind::slice)
                                 ? Subscript{evaluate(index[0]), evaluate(index[1]), evaluate(index[2]), true}
                                 : Subscript{evaluate(index)};
    here = subscript.place;
    return result;
}

Arguments Interpreter::evaluate_arguments(const Syntax& call) {
    Arguments arguments;
    const auto add_keyword = [&](const Object& name, const Object& value) {
        if (!name.is(Type::text)) fail("the name of an argument must be text");
        if (arguments.keywords.is(Type::none)) arguments.keywords = container(Type::dict);
        if (holds(arguments.keywords, name)) fail("the argument " + in_quotes(name.text) + " is given twice");
        put(arguments.keywords, name, value);
    };
    for (const Syntax& argument : call.children) {
        if (argument.is(Kind::keyword)) {
            add_keyword({Type::text, argument.place, argument.text}, evaluate(argument[0]));
        } else if (argument.is(Kind::double_star)) {
            const Object dict = evaluate(argument[0]);
            if (!dict.is(Type::dict)) fail("'**' needs a dict, not a value of type " + dict.type_name());
            for (std::size_t at = 0; at < dict.items().size(); ++at)
                add_keyword(dict.items()[at], dict.container->values[at]);
        } else {
            add_item(argument, arguments.positional);
        }
    }
    here = call.place;
    return arguments;
}

Object Interpreter::evaluate_function(const Syntax& definition) {
    Objects defaults;
    for (const Syntax& parameter : definition[0].children) defaults.push_back(evaluate(parameter[0]));
    here = definition.place;
    return function({.definition = &definition, .closure = scope_, .defaults = std::move(defaults)});
}

}  // namespace blocksmith::recipe::python
