#include "recipe/python/formatting.hpp"
#include "recipe/python/interpreter.hpp"
#include "recipe/python/modules.hpp"
#include "recipe/python/operators.hpp"

#include <algorithm>

namespace blocksmith::recipe::python {
namespace {

/// The name in `name = ...`, `name += ...`, `name[...] = ...` or `name.method(...)`.
std::string_view changed_name(const Syntax& statement) {
    using Kind = Syntax::Kind;
    const Syntax& target = statement.is(Kind::assignment) || statement.is(Kind::update) ? statement[0] : statement;
    const Syntax& root = target.is(Kind::access) ? target[0] : target;
    return root.is(Kind::name) ? root.text : "";
}

}  // namespace

Interpreter::Flow Interpreter::execute(const Syntax& statement) {
    const Level level = deeper(statement);
    if (statement.is(Kind::block)) return execute_block(statement);
    if (statement.is(Kind::branch)) return execute_branch(statement);
    if (statement.is(Kind::loop)) return execute_loop(statement);
    if (statement.is(Kind::jump)) {
        if (statement.text != "return") return statement.text == "break" ? Flow::leave_loop : Flow::next_round;
        returned_ = evaluate(statement[0]);
        return Flow::leave_function;
    }
    const std::string_view outer = std::exchange(being_changed_, changed_name(statement));
    execute_simple(statement);
    being_changed_ = outer;
    return Flow::onward;
}

Interpreter::Flow Interpreter::execute_block(const Syntax& block) {
    for (const Syntax& statement : block.children) {
        if (const Flow flow = execute(statement); flow != Flow::onward) return flow;
    }
    return Flow::onward;
}

Interpreter::Flow Interpreter::execute_branch(const Syntax& branch) {
    for (std::size_t at = 0; at < branch.children.size(); at += 2) {
        if (branch[at].is(Kind::absent) || evaluate(branch[at]).truthy()) return execute(branch[at + 1]);
    }
    return Flow::onward;
}

Interpreter::Flow Interpreter::execute_loop(const Syntax& loop) {
    Flow flow = Flow::onward;
    for_each(evaluate(loop[1]), [&](const Object& item) {
        assign(loop[0], item, true);
        flow = execute(loop[2]);
        return flow == Flow::onward || flow == Flow::next_round;
    });
    if (flow == Flow::leave_function) return flow;
    return flow == Flow::leave_loop ? Flow::onward : execute(loop[3]);
}

void Interpreter::execute_simple(const Syntax& statement) {
    if (statement.is(Kind::assignment)) {
        const Object value = evaluate(statement.children.back());
        for (std::size_t at = 0; at + 1 < statement.children.size(); ++at) assign(statement[at], value, false);
    } else if (statement.is(Kind::update)) {
        execute_update(statement);
    } else if (statement.is(Kind::import)) {
        for (const Syntax& name : statement.children) assign(name, import_name(*this, name[0].text), true);
    } else if (statement.is(Kind::removal)) {
        remove(statement[0]);
    } else if (!statement.is(Kind::assertion)) {
        evaluate(statement);
    } else if (!evaluate(statement[0]).truthy()) {
        const std::string reason = statement[1].is(Kind::absent) ? "" : ": " + to_str(*this, evaluate(statement[1]));
        source_.fail(statement.place, "this assertion fails" + reason);
    }
}

void Interpreter::execute_update(const Syntax& update) {
    const Syntax& target = update[0];
    const auto updated = [&](const Object& old) {
        const Object operand = evaluate(update[1]);
        here = update.place;
        return apply_in_place(*this, update.text, old, operand);
    };
    if (target.is(Kind::name)) {
        if (scope_->outer && !holds(scope_->names, borrowed(target.text))) {
            fail("a function cannot change " + in_quotes(target.text) + ", which it has not set", "return the value");
        }
        const Object value = updated(evaluate(target));
        here = target.place;
        put(scope_->names, borrowed(target.text), value);
        return;
    }
    const Object whole = evaluate_access(target, target.children.size() - 1);
    const Subscript subscript = evaluate_subscript(target.children.back());
    set_item(*this, whole, subscript, updated(get_item(*this, whole, subscript)));
}

void Interpreter::assign(const Syntax& target, const Object& value, bool as_variable) {
    const Level level = deeper(target);
    if (target.is(Kind::name)) {
        if (as_variable && !scope_->outer) variables_.insert(target.text);
        bind(*scope_, target, value);
    } else if (target.is(Kind::access)) {
        const Object whole = evaluate_access(target, target.children.size() - 1);
        set_item(*this, whole, evaluate_subscript(target.children.back()), value);
    } else {
        unpack(target, value);
    }
}

void Interpreter::unpack(const Syntax& targets, const Object& value) {
    const Objects items = items_of(value);
    const std::vector<Syntax>& parts = targets.children;
    const bool has_star = std::ranges::any_of(parts, [](const Syntax& part) { return part.is(Kind::star); });
    const std::size_t needed = parts.size() - has_star;
    if (has_star ? items.size() < needed : items.size() != needed) {
        fail("there are " + std::to_string(items.size()) + " values for " + std::to_string(needed) + " names");
    }
    auto next = items.begin();
    for (const Syntax& part : parts) {
        if (part.is(Kind::star)) {
            const auto end = next + static_cast<std::ptrdiff_t>(items.size() - needed);
            assign(part[0], container(Type::list, {std::exchange(next, end), end}), true);
        } else {
            assign(part, *next++, true);
        }
    }
}

void Interpreter::remove(const Syntax& target) {
    const Level level = deeper(target);
    if (target.is(Kind::name)) {
        const auto position = position_of(scope_->names, borrowed(target.text));
        if (!position) fail(in_quotes(target.text) + " is not set, so it cannot be deleted");
        erase(scope_->names, *position);
    } else if (target.is(Kind::access)) {
        const Object whole = evaluate_access(target, target.children.size() - 1);
        delete_item(*this, whole, evaluate_subscript(target.children.back()));
    } else {
        for (const Syntax& part : target.children) remove(part);
    }
}

void Interpreter::for_each(const Object& iterable, const std::function<bool(const Object&)>& visit) {
    const Place place = here;
    const Object source = iterable.is_container() ? iterable : container(Type::list, items_of(iterable));
    const std::size_t size = source.items().size();
    std::size_t own = 0;
    std::size_t& next = source.is(Type::iterator) ? source.container->taken : own;
    while (next < source.items().size()) {
        const Object item = source.items()[next++];
        if (!visit(item)) return;
        if (source.is_keyed() && source.items().size() != size) {
            source_.fail(place, "this " + source.type_name() + " changes its size during the loop", "loop over a copy");
        }
    }
}

}  // namespace blocksmith::recipe::python
