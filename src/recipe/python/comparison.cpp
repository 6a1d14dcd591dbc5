#include "recipe/python/modules.hpp"
#include "recipe/python/runtime.hpp"

#include <algorithm>

namespace blocksmith::recipe::python {

bool Runtime::equal(const Object& left, const Object& right) {
    spend_on(left.text.substr(0, right.text.size()));
    if (left.is_whole() && right.is_whole()) return left.integer == right.integer;
    if (left.is_number() && right.is_number()) return left.number() == right.number();
    if (left.type != right.type) {
        if (!left.is(Type::view) || !right.is(Type::set))
            return left.is(Type::set) && right.is(Type::view) && equal(right, left);
        return equal(set_of(left), right);
    }
    if (left.is(Type::function)) {
        const bool are_plain = left.function->builtin && !left.function->self && !right.function->self;
        return left.function == right.function || (are_plain && left.function->builtin == right.function->builtin);
    }
    if (!left.is_container()) return left.text == right.text;
    if (left.container == right.container) return true;
    if (left.is(Type::view)) fail("ranges and views of dicts cannot be compared", "make each a list or a set first");
    if (left.is(Type::iterator) || left.items().size() != right.items().size()) return false;

    const Level level = descend();
    for (std::size_t at = 0; at < left.items().size(); ++at) {
        if (!left.is_keyed()) {
            if (!equal(left.items()[at], right.items()[at])) return false;
        } else if (const auto value = get(right, left.items()[at]);
                   !value || !equal(left.container->values[at], *value)) {
            return false;
        }
    }
    return true;
}

bool Runtime::less(const Object& left, const Object& right) {
    spend_on(left.text.substr(0, right.text.size()));
    if (left.is_whole() && right.is_whole()) return left.integer < right.integer;
    if (left.is_number() && right.is_number()) return left.number() < right.number();
    if (left.type == right.type) {
        if (left.is(Type::text)) return left.text < right.text;
        if (left.is(Type::set)) return left.items().size() < right.items().size() && is_subset(left, right);
        if (left.is(Type::list) || left.is(Type::tuple)) {
            const Level level = descend();
            const auto [mine, theirs] =
                std::mismatch(left.items().begin(), left.items().end(), right.items().begin(), right.items().end(),
                              [&](const Object& one, const Object& other) { return equal(one, other); });
            return theirs != right.items().end() && (mine == left.items().end() || less(*mine, *theirs));
        }
    }
    fail("values of type " + left.type_name() + " and " + right.type_name() + " have no order between them");
}

bool Runtime::holds(const Object& whole, const Object& part) {
    if (whole.is_keyed()) return position_of(whole, part).has_value();
    if (whole.is(Type::text)) {
        if (!part.is(Type::text)) fail("only text can be 'in' text, not a value of type " + part.type_name());
        spend_on(whole.text, part.text);
        return whole.text.find(part.text) != std::string_view::npos;
    }
    if (is_environ(whole)) return !find_variable(*this, part).is(Type::none);
    if (!whole.is_container()) fail("nothing can be 'in' a value of type " + whole.type_name());
    std::size_t own = 0;
    std::size_t& next = whole.is(Type::iterator) ? whole.container->taken : own;
    while (next < whole.items().size()) {
        if (equal(whole.items()[next++], part)) return true;
    }
    return false;
}

bool Runtime::is_subset(const Object& part, const Object& whole) {
    return std::ranges::all_of(part.items(), [&](const Object& item) { return holds(whole, item); });
}

}  // namespace blocksmith::recipe::python
