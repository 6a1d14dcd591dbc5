#include "recipe/python/operators.hpp"

#include "recipe/python/characters.hpp"
#include "recipe/python/formatting.hpp"
#include "recipe/python/modules.hpp"

#include <algorithm>

namespace blocksmith::recipe::python {
namespace {

/// The positions that a subscript selects.
struct Span {
    std::int64_t start;
    std::int64_t step;
    std::int64_t count;

    std::size_t operator[](std::int64_t index) const { return start + index * step; }
};

std::int64_t whole_number(const Runtime& runtime, const Object& index) {
    if (index.is_whole()) return index.integer;
    runtime.fail("an index must be a whole number, not of type " + index.type_name(),
                 index.is(Type::tuple) ? "is a comma missing between two lists?" : "");
}

Span span_of(Runtime& runtime, const Object& whole, const Subscript& subscript) {
    const auto size = static_cast<std::int64_t>(length_of(runtime, whole));
    if (!subscript.is_slice) {
        const std::int64_t index = whole_number(runtime, subscript.index);
        if (index >= -size && index < size) return {index < 0 ? index + size : index, 1, 1};
        runtime.fail("index " + std::to_string(index) + " is outside a " + whole.type_name() + " of length " +
                     std::to_string(size));
    }
    const std::int64_t asked = subscript.step.is(Type::none) ? 1 : whole_number(runtime, subscript.step);
    if (asked == 0) runtime.fail("the step of a slice cannot be 0");
    const std::int64_t step = std::clamp(asked, -size - 2, size + 2);
    const std::int64_t lowest = step < 0 ? -1 : 0;
    const auto bound = [&](const Object& given, bool defaults_to_top) {
        if (given.is(Type::none)) return defaults_to_top ? lowest + size : lowest;
        const std::int64_t index = whole_number(runtime, given);
        return std::clamp(index < 0 ? index + size : index, lowest, lowest + size);
    };
    const std::int64_t start = bound(subscript.index, step < 0);
    const std::int64_t distance = bound(subscript.stop, step > 0) - start;
    return {start, step, std::max<std::int64_t>(0, (distance + step + (step < 0 ? 1 : -1)) / step)};
}

Object slice_text(Runtime& runtime, const Object& text, Span span) {
    if (span.step == 1) {
        const std::string_view rest = text.text.substr(byte_offset(text.text, span.start));
        return runtime.borrowed(rest.substr(0, byte_offset(rest, span.count)));
    }
    const Objects characters = runtime.items_of(text);
    std::string result;
    for (std::int64_t index = 0; index < span.count; ++index) result += characters[span[index]].text;
    return runtime.text(std::move(result));
}

void require_list(const Runtime& runtime, const Object& whole) {
    if (is_environ(whole)) runtime.need_python("changing os.environ is not supported");
    if (!whole.is(Type::list)) runtime.fail("the items of a " + whole.type_name() + " cannot be changed");
}

}  // namespace

Object get_item(Runtime& runtime, const Object& whole, const Subscript& subscript) {
    if (whole.is(Type::dict) && !subscript.is_slice) return runtime.look_up(whole, subscript.index);
    if (is_environ(whole) && !subscript.is_slice) return require_variable(runtime, subscript.index);
    if (!whole.is(Type::text) && (!whole.is_container() || whole.is_keyed() || whole.is(Type::iterator))) {
        runtime.fail("a value of type " + whole.type_name() + " cannot be indexed or sliced");
    }
    const Span span = span_of(runtime, whole, subscript);
    if (whole.is(Type::text)) return slice_text(runtime, whole, span);
    if (!subscript.is_slice) return whole.items()[span.start];
    Objects items;
    for (std::int64_t index = 0; index < span.count; ++index) items.push_back(whole.items()[span[index]]);
    return runtime.container(whole.type, std::move(items));
}

void set_item(Runtime& runtime, const Object& whole, const Subscript& subscript, const Object& value) {
    if (whole.is(Type::dict) && !subscript.is_slice) {
        runtime.put(whole, subscript.index, value);
        return;
    }
    require_list(runtime, whole);
    const Objects values = subscript.is_slice ? runtime.items_of(value) : Objects{value};
    const Span span = span_of(runtime, whole, subscript);
    Objects& items = whole.items();
    if (std::ssize(values) == span.count) {
        for (std::int64_t index = 0; index < span.count; ++index) items[span[index]] = values[index];
        return;
    }
    if (span.step != 1) runtime.fail("this slice takes exactly " + std::to_string(span.count) + " values");
    runtime.spend_memory(values.size(), 2 * sizeof(Object));
    runtime.spend_steps(items.size() / 8);
    const auto first = items.begin() + span.start;
    items.insert(items.erase(first, first + span.count), values.begin(), values.end());
}

void delete_item(Runtime& runtime, const Object& whole, const Subscript& subscript) {
    if (whole.is(Type::dict) && !subscript.is_slice) {
        const auto position = runtime.position_of(whole, subscript.index);
        if (!position) fail_on_missing_key(runtime, whole, subscript.index);
        return runtime.erase(whole, *position);
    }
    require_list(runtime, whole);
    const Span span = span_of(runtime, whole, subscript);
    Objects& items = whole.items();
    runtime.spend_steps(items.size() / 8);
    std::vector<bool> selected(items.size());
    for (std::int64_t index = 0; index < span.count; ++index) selected[span[index]] = true;
    std::size_t kept = 0;
    for (std::size_t at = 0; at < items.size(); ++at) {
        if (!selected[at]) items[kept++] = items[at];
    }
    items.resize(kept);
}

std::size_t length_of(Runtime& runtime, const Object& object) {
    if (object.is_container() && !object.is(Type::iterator)) return object.items().size();
    if (!object.is(Type::text)) runtime.fail("a value of type " + object.type_name() + " has no length");
    runtime.spend_on(object.text);
    return count_characters(object.text);
}

void fail_on_missing_key(Runtime& runtime, const Object& keyed, const Object& key) {
    constexpr std::size_t most = 200;
    Strings keys;
    for (const Object& other : keyed.items()) {
        if (other.is(Type::text) && other.text.size() < most && keys.size() < most) keys.emplace_back(other.text);
    }
    runtime.fail("the " + keyed.type_name() + " has no key " + in_quotes(to_str(runtime, key)),
                 key.is(Type::text) ? did_you_mean(key.text.substr(0, most), keys) : "");
}

}  // namespace blocksmith::recipe::python
