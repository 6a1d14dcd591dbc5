#include "recipe/python/formatting.hpp"
#include "recipe/python/library.hpp"
#include "recipe/python/operators.hpp"

#include <algorithm>

namespace blocksmith::recipe::python {
namespace {

Object clear(Call& call) {
    *call.self.container = {};
    return call.runtime.none();
}

Object copy(Call& call) {
    const Container& original = *call.self.container;
    call.runtime.spend_memory(original.items.size() + original.values.size() + original.index.size(), sizeof(Object));
    const Object result = call.runtime.container(call.self.type);
    *result.container = original;
    return result;
}

Object count_items(Call& call) {
    const Objects& items = call.self.items();
    return call.runtime.count(
        std::ranges::count_if(items, [&](const Object& item) { return call.runtime.equal(item, call[0]); }));
}

Object index_of(Call& call) {
    const Objects& items = call.self.items();
    const std::int64_t size = std::ssize(items);
    const auto bound = [&](std::int64_t index) {
        return std::clamp<std::int64_t>(index < 0 ? index + size : index, 0, size);
    };
    const std::int64_t end = bound(call.integer_or(call.option(2), size));
    for (std::int64_t at = bound(call.integer_or(call.option(1), 0)); at < end; ++at) {
        if (call.runtime.equal(items[at], call[0])) return call.runtime.integer(at);
    }
    call.fail("does not find " + in_quotes(to_str(call.runtime, call[0])));
}

Object append_item(Call& call) {
    call.runtime.append(call.self, call[0]);
    return call.runtime.none();
}

Object extend_list(Call& call) {
    call.runtime.extend(call.self, call[0]);
    return call.runtime.none();
}

Object insert_item(Call& call) {
    const Object at = call.runtime.integer(call.integer(call[0]));
    set_item(call.runtime, call.self, {at, at, {}, true}, call.runtime.container(Type::list, {call[1]}));
    return call.runtime.none();
}

Object pop_item(Call& call) {
    const Subscript subscript{call.size() > 0 ? call[0] : call.runtime.integer(-1)};
    const Object item = get_item(call.runtime, call.self, subscript);
    delete_item(call.runtime, call.self, subscript);
    return item;
}

Object remove_item(Call& call) {
    delete_item(call.runtime, call.self, {index_of(call)});
    return call.runtime.none();
}

Object reverse_list(Call& call) {
    call.runtime.spend_steps(call.self.items().size());
    std::reverse(call.self.items().begin(), call.self.items().end());
    return call.runtime.none();
}

Object sort_list(Call& call) {
    call.self.items() = sort_objects(call, call.runtime.items_of(call.self));
    return call.runtime.none();
}

Object get_value(Call& call) {
    return call.runtime.holds(call.self, call[0]) ? call.runtime.look_up(call.self, call[0]) : call.option(1);
}

Object view_dict(Call& call) {
    const Container& dict = *call.self.container;
    Objects items = call.name == "values" ? dict.values : dict.items;
    for (std::size_t at = 0; call.name == "items" && at < items.size(); ++at) {
        items[at] = call.runtime.container(Type::tuple, {dict.items[at], dict.values[at]});
    }
    return call.runtime.container(Type::view, std::move(items));
}

Object pop_key(Call& call) {
    return call.size() > 1 && !call.runtime.holds(call.self, call[0]) ? call[1] : pop_item(call);
}

Object pop_last_entry(Call& call) {
    const Container& dict = *call.self.container;
    if (dict.items.empty()) call.fail("finds the dict empty");
    const Object pair = call.runtime.container(Type::tuple, {dict.items.back(), dict.values.back()});
    call.runtime.erase(call.self, dict.items.size() - 1);
    return pair;
}

Object set_default(Call& call) {
    if (!call.runtime.holds(call.self, call[0])) call.runtime.put(call.self, call[0], call.option(1));
    return call.runtime.look_up(call.self, call[0]);
}

Object update_dict(Call& call) {
    if (call.size() > 0) call.runtime.update(call.self, call[0]);
    call.runtime.update(call.self, call.keywords());
    return call.runtime.none();
}

Object from_keys(Call& call) {
    const Object dict = call.runtime.container(Type::dict);
    for (const Object& key : call.runtime.items_of(call[0])) call.runtime.put(dict, key, call.option(1));
    return dict;
}

Object add_member(Call& call) {
    call.runtime.put(call.self, call[0]);
    return call.runtime.none();
}

Object remove_member(Call& call) {
    const auto position = call.runtime.position_of(call.self, call[0]);
    if (position) call.runtime.erase(call.self, *position);
    if (!position && call.name == "remove") fail_on_missing_key(call.runtime, call.self, call[0]);
    return call.runtime.none();
}

template <char symbol>
Object combine(Call& call) {
    constexpr char text[] = {symbol, '\0'};
    const bool in_place = call.name.ends_with("update");
    const Object result = in_place ? call.self : copy(call);
    for (const Object& other : call.arguments.positional) {
        apply_in_place(call.runtime, text, result, call.runtime.set_of(other));
    }
    return in_place ? call.runtime.none() : result;
}

Object relate_sets(Call& call) {
    Runtime& runtime = call.runtime;
    const Object other = runtime.set_of(call[0]);
    if (call.name == "isdisjoint") return runtime.boolean(!apply_binary(runtime, "&", call.self, other).truthy());
    return runtime.boolean(compare(runtime, call.name == "issubset" ? "<=" : ">=", call.self, other));
}

constexpr Builtin tuple_methods[] = {{"count", 1, 1, count_items}, {"index", 1, 3, index_of}};

constexpr Builtin list_methods[] = {
    {"append", 1, 1, append_item},   {"clear", 0, 0, clear},        {"copy", 0, 0, copy},
    {"count", 1, 1, count_items},    {"extend", 1, 1, extend_list}, {"index", 1, 3, index_of},
    {"insert", 2, 2, insert_item},   {"pop", 0, 1, pop_item},       {"remove", 1, 1, remove_item},
    {"reverse", 0, 0, reverse_list}, {"sort", 0, 0, sort_list},
};

constexpr Builtin dict_methods[] = {
    {"clear", 0, 0, clear},
    {"copy", 0, 0, copy},
    {"fromkeys", 1, 2, from_keys},
    {"get", 1, 2, get_value},
    {"items", 0, 0, view_dict},
    {"keys", 0, 0, view_dict},
    {"pop", 1, 2, pop_key},
    {"popitem", 0, 0, pop_last_entry},
    {"setdefault", 1, 2, set_default},
    {"update", 0, 1, update_dict},
    {"values", 0, 0, view_dict},
};

constexpr Builtin set_methods[] = {
    {"add", 1, 1, add_member},
    {"clear", 0, 0, clear},
    {"copy", 0, 0, copy},
    {"difference", 0, Call::unlimited, combine<'-'>},
    {"difference_update", 0, Call::unlimited, combine<'-'>},
    {"discard", 1, 1, remove_member},
    {"intersection", 0, Call::unlimited, combine<'&'>},
    {"intersection_update", 0, Call::unlimited, combine<'&'>},
    {"isdisjoint", 1, 1, relate_sets},
    {"issubset", 1, 1, relate_sets},
    {"issuperset", 1, 1, relate_sets},
    {"remove", 1, 1, remove_member},
    {"symmetric_difference", 1, 1, combine<'^'>},
    {"union", 0, Call::unlimited, combine<'|'>},
    {"update", 0, Call::unlimited, combine<'|'>},
};

}  // namespace

Builtins container_methods(Type type) {
    switch (type) {
        case Type::list: return list_methods;
        case Type::tuple: return tuple_methods;
        case Type::dict: return dict_methods;
        case Type::set: return set_methods;
        default: return {};
    }
}

}  // namespace blocksmith::recipe::python
