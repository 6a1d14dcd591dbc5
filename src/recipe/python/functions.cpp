#include "recipe/python/characters.hpp"
#include "recipe/python/formatting.hpp"
#include "recipe/python/library.hpp"
#include "recipe/python/numbers.hpp"
#include "recipe/python/operators.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace blocksmith::recipe::python {
namespace {

Object apply_key(Call& call, const Object& key, const Object& item) {
    return key.is(Type::none) ? item : call.runtime.call(key, {{item}});
}

Object make_integer(Call& call) {
    const Object value = call.size() > 0 ? call[0] : call.runtime.integer(0);
    if (value.is_number() && call.size() < 2) {
        return value.is_whole() ? call.runtime.integer(value.integer) : truncate(call.runtime, value.real);
    }
    const std::int64_t base = call.integer_or(call.option(1, "base"), 10);
    if (base < 0 || base == 1 || base > 36) call.fail("needs a base from 2 to 36");
    const auto number = read_integer(strip_spaces(call.text(value)), static_cast<int>(base));
    if (!number) call.fail("cannot read " + in_quotes(value.text) + " as a whole number of up to 64 bits");
    return call.runtime.integer(*number);
}

Object make_real(Call& call) {
    if (call.size() == 0 || call[0].is_number()) return call.runtime.real(call.size() > 0 ? call[0].number() : 0);
    const auto number = read_real(strip_spaces(call.text(call[0])));
    if (!number) call.fail("cannot read " + in_quotes(call[0].text) + " as a number");
    return call.runtime.real(*number);
}

Object make_sequence(Call& call) {
    const Type type = call.name == "list" ? Type::list : Type::tuple;
    return call.runtime.container(type, call.size() > 0 ? call.runtime.items_of(call[0]) : Objects());
}

Object make_dict(Call& call) {
    const Object dict = call.runtime.container(Type::dict);
    if (call.size() > 0) call.runtime.update(dict, call[0]);
    call.runtime.update(dict, call.keywords());
    return dict;
}

Object make_range(Call& call) {
    const std::int64_t stop = call.integer(call[call.size() > 1 ? 1 : 0]);
    const std::int64_t step = call.size() > 2 ? call.integer(call[2]) : 1;
    if (step == 0) call.fail("cannot have a step of 0");
    const Object range = call.runtime.container(Type::view);
    for (std::int64_t next = call.size() > 1 ? call.integer(call[0]) : 0; step > 0 ? next < stop : next > stop;) {
        call.runtime.append(range, call.runtime.integer(next));
        if (__builtin_add_overflow(next, step, &next)) break;
    }
    return range;
}

Object enumerate(Call& call) {
    Runtime& runtime = call.runtime;
    Object number = runtime.integer(call.integer_or(call.option(1, "start"), 0));
    Objects items = runtime.items_of(call[0]);
    for (Object& item : items) {
        item = runtime.container(Type::tuple, {number, item});
        number = apply_binary(runtime, "+", number, runtime.integer(1));
    }
    return runtime.container(Type::iterator, std::move(items));
}

/// Tuples across the arguments from `first` on, as many as the shortest has items.
Objects rows_of(Call& call, std::size_t first) {
    std::vector<Objects> columns;
    std::size_t length = call.size() > first ? Call::unlimited : 0;
    for (std::size_t at = first; at < call.size(); ++at) {
        length = std::min(length, columns.emplace_back(call.runtime.items_of(call[at])).size());
    }
    Objects rows;
    while (rows.size() < length) {
        Objects row;
        for (const Objects& column : columns) row.push_back(column[rows.size()]);
        rows.push_back(call.runtime.container(Type::tuple, std::move(row)));
    }
    return rows;
}

Object map_items(Call& call) {
    Objects rows = rows_of(call, 1);
    for (Object& row : rows) row = call.runtime.call(call[0], {row.items()});
    return call.runtime.container(Type::iterator, std::move(rows));
}

Object filter_items(Call& call) {
    Objects kept;
    for (const Object& item : call.runtime.items_of(call[1])) {
        if (apply_key(call, call[0], item).truthy()) kept.push_back(item);
    }
    return call.runtime.container(Type::iterator, std::move(kept));
}

Object reverse_items(Call& call) {
    const Objects items = call.runtime.items_of(call[0]);
    return call.runtime.container(Type::iterator, {items.rbegin(), items.rend()});
}

Object next_item(Call& call) {
    if (!call[0].is(Type::iterator)) call.fail("needs an iterator, not a value of type " + call[0].type_name());
    Container& iterator = *call[0].container;
    if (iterator.taken < iterator.items.size()) return iterator.items[iterator.taken++];
    if (call.size() < 2) call.fail("finds no item");
    return call[1];
}

Object extreme(Call& call) {
    const Objects items = call.size() == 1 ? call.runtime.items_of(call[0]) : call.arguments.positional;
    const Object key = call.keyword("key").value_or(Object());
    std::optional<Object> best = call.keyword("default");
    std::optional<Object> best_rank;
    for (const Object& item : items) {
        const Object rank = apply_key(call, key, item);
        if (best_rank && !compare(call.runtime, call.name == "min" ? "<" : ">", rank, *best_rank)) continue;
        best = item;
        best_rank = rank;
    }
    if (!best) call.fail("is given no items");
    return *best;
}

Object sum_items(Call& call) {
    Object total = call.size() > 1 ? call[1] : call.keyword("start").value_or(call.runtime.integer(0));
    for (const Object& item : call.runtime.items_of(call[0])) total = apply_binary(call.runtime, "+", total, item);
    return total;
}

Object test_items(Call& call) {
    const Objects items = call.runtime.items_of(call[0]);
    const auto count = std::ranges::count_if(items, [](const Object& item) { return item.truthy(); });
    return call.runtime.boolean(call.name == "any" ? count > 0 : count == std::ssize(items));
}

Object absolute(Call& call) {
    return apply_unary(call.runtime, call[0].is_number() && std::signbit(call[0].number()) ? "-" : "+", call[0]);
}

Object round_number(Call& call) {
    if (!call[0].is_number()) call.fail("needs a number, not a value of type " + call[0].type_name());
    const Object places = call.option(1, "ndigits");
    const std::int64_t digits = call.integer_or(places, 0);
    if (digits < 0) call.need_python("to tens and above is not supported");
    if (call[0].is_whole()) return call.runtime.integer(call[0].integer);
    if (places.is(Type::none)) return truncate(call.runtime, std::nearbyint(call[0].real));
    constexpr std::int64_t most_digits = 400;
    const std::string text = write_real(call[0].real, 'f', static_cast<int>(std::min(digits, most_digits)));
    return call.runtime.real(read_real(text).value_or(call[0].real));
}

Object divide(Call& call) {
    const Object quotient = apply_binary(call.runtime, "//", call[0], call[1]);
    return call.runtime.container(Type::tuple, {quotient, apply_binary(call.runtime, "%", call[0], call[1])});
}

/// chr, hex, oct and bin.
Object write_integer(Call& call) {
    const Layout layout{.alternate = true, .style = call.name == "hex" ? 'x' : call.name[0]};
    return call.runtime.text(lay_out_number(call.runtime, call.runtime.integer(call.integer(call[0])), layout));
}

Object code_of_character(Call& call) {
    if (count_characters(call.text(call[0])) != 1) call.fail("needs exactly one character");
    return call.runtime.integer(code_of(call[0].text));
}

Object format_value(Call& call) {
    return call.runtime.text(format_field(call.runtime, call[0], "", call.size() > 1 ? call.text(call[1]) : ""));
}

Object type_of(Call& call) {
    const Builtin* type = find_builtin(builtin_functions(), call[0].type_name());
    if (!type) call.need_python("is not supported for a value of type " + call[0].type_name());
    return call.runtime.function({.builtin = type});
}

Object is_instance(Call& call) {
    bool found = false;
    for (const Object& type : call[1].is(Type::tuple) ? call.runtime.items_of(call[1]) : Objects{call[1]}) {
        if (!type.is(Type::function) || !type.function->builtin) call.fail("needs a type such as str or list");
        const std::string_view name = type.function->builtin->name;
        found |= name == call[0].type_name() || (name == "int" && call[0].is_whole());
    }
    return call.runtime.boolean(found);
}

/// Standard output is for results, so the text becomes a note.
Object print(Call& call) {
    std::string text;
    for (const Object& item : call.arguments.positional) {
        append_within_limit(call.runtime, text, (text.empty() ? "" : " ") + to_str(call.runtime, item));
    }
    for (const char* layout_only : {"sep", "end", "flush"}) call.keyword(layout_only);
    call.runtime.report(Severity::note, "recipe-prints", "the easyconfig prints: " + text);
    return call.runtime.none();
}

constexpr Builtin functions[] = {
    {"abs", 1, 1, absolute},
    {"all", 1, 1, test_items},
    {"any", 1, 1, test_items},
    {"bin", 1, 1, write_integer},
    {"bool", 0, 1, [](Call& call) { return call.runtime.boolean(call.option(0).truthy()); }},
    {"chr", 1, 1, write_integer},
    {"dict", 0, 1, make_dict},
    {"divmod", 2, 2, divide},
    {"enumerate", 1, 2, enumerate},
    {"filter", 2, 2, filter_items},
    {"float", 0, 1, make_real},
    {"format", 1, 2, format_value},
    {"globals", 0, 0, [](Call& call) { return call.runtime.expose_names(false); }},
    {"hex", 1, 1, write_integer},
    {"int", 0, 2, make_integer},
    {"isinstance", 2, 2, is_instance},
    {"len", 1, 1, [](Call& call) { return call.runtime.count(length_of(call.runtime, call[0])); }},
    {"list", 0, 1, make_sequence},
    {"locals", 0, 0, [](Call& call) { return call.runtime.expose_names(true); }},
    {"map", 2, Call::unlimited, map_items},
    {"max", 1, Call::unlimited, extreme},
    {"min", 1, Call::unlimited, extreme},
    {"next", 1, 2, next_item},
    {"oct", 1, 1, write_integer},
    {"ord", 1, 1, code_of_character},
    {"pow", 2, 2, [](Call& call) { return apply_binary(call.runtime, "**", call[0], call[1]); }},
    {"print", 0, Call::unlimited, print},
    {"range", 1, 3, make_range},
    {"repr", 1, 1, [](Call& call) { return call.runtime.text(to_repr(call.runtime, call[0])); }},
    {"reversed", 1, 1, reverse_items},
    {"round", 1, 2, round_number},
    {"set", 0, 1,
     [](Call& call) { return call.size() > 0 ? call.runtime.set_of(call[0]) : call.runtime.container(Type::set); }},
    {"sorted", 1, 1,
     [](Call& call) { return call.runtime.container(Type::list, sort_objects(call, call.runtime.items_of(call[0]))); }},
    {"str", 0, 1, [](Call& call) { return call.runtime.text(call.size() > 0 ? to_str(call.runtime, call[0]) : ""); }},
    {"sum", 1, 2, sum_items},
    {"tuple", 0, 1, make_sequence},
    {"type", 1, 1, type_of},
    {"vars", 0, 0, [](Call& call) { return call.runtime.expose_names(true); }},
    {"zip", 0, Call::unlimited, [](Call& call) { return call.runtime.container(Type::iterator, rows_of(call, 0)); }},
};

}  // namespace

Builtins builtin_functions() {
    return functions;
}

Objects sort_objects(Call& call, const Objects& items) {
    const Object key = call.keyword("key").value_or(Object());
    const bool reverse = call.keyword("reverse").value_or(Object()).truthy();
    Objects ranks;
    for (const Object& item : items) ranks.push_back(apply_key(call, key, item));
    std::vector<std::size_t> order(items.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](std::size_t left, std::size_t right) {
        return call.runtime.less(ranks[reverse ? right : left], ranks[reverse ? left : right]);
    });
    Objects sorted;
    for (const std::size_t position : order) sorted.push_back(items[position]);
    return sorted;
}

Object truncate(const Runtime& runtime, double number) {
    if (std::isnan(number) || std::fabs(number) >= 0x1p63) runtime.fail("this is no whole number of up to 64 bits");
    return runtime.integer(static_cast<std::int64_t>(number));
}

}  // namespace blocksmith::recipe::python
