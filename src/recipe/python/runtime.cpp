#include "recipe/python/runtime.hpp"

#include "recipe/python/characters.hpp"
#include "recipe/python/limits.hpp"

namespace blocksmith::recipe::python {
namespace {

constexpr std::size_t largest_without_index = 32;

}  // namespace

void Runtime::spend_steps(std::size_t count) {
    steps_ += count;
    if (steps_ > max_steps) fail("the file takes more than the limit of " + std::to_string(max_steps) + " steps");
}

void Runtime::spend_on(std::string_view text, std::string_view needle) {
    constexpr std::size_t bytes_a_step = 32;
    spend_steps(1 + text.size() / bytes_a_step * (1 + needle.size() / bytes_a_step));
}

void Runtime::spend_memory(std::size_t count, std::size_t size) {
    require_room(count, size);
    memory_ += count * size;
}

void Runtime::require_room(std::size_t count, std::size_t size) const {
    if (size == 0 || count <= (max_memory_bytes - memory_) / size) return;
    fail("the file needs more memory than the limit of " + std::to_string(max_memory_bytes >> 20) + " MiB");
}

Level Runtime::descend() {
    return {value_depth_, max_nesting, source_, here};
}

Object Runtime::text(std::string value) {
    spend_memory(sizeof(std::string) + value.capacity());
    return borrowed(source_.keep(std::move(value)));
}

Object Runtime::container(Type type, Objects items) {
    spend_memory(sizeof(Container) + items.capacity() * sizeof(Object));
    Object object{type, here};
    object.container = &containers_.emplace_back();
    object.container->items = std::move(items);
    return object;
}

Object Runtime::function(Function value) {
    spend_memory(sizeof(Function) + value.defaults.size() * sizeof(Object));
    return {.type = Type::function, .place = here, .function = &functions_.emplace_back(std::move(value))};
}

void Runtime::append(const Object& list, const Object& item) {
    spend_memory(2, sizeof(Object));  // a vector keeps up to as much again in reserve
    list.items().push_back(item);
}

void Runtime::extend(const Object& list, const Object& iterable) {
    for (const Object& item : items_of(iterable)) append(list, item);
}

Objects Runtime::items_of(const Object& iterable) {
    if (iterable.is(Type::text)) {
        spend_steps(iterable.text.size());
        require_room(iterable.text.size(), sizeof(Object));
        Objects characters;
        for (std::string_view rest = iterable.text; !rest.empty(); rest.remove_prefix(characters.back().text.size())) {
            characters.push_back(borrowed(first_character(rest)));
        }
        return characters;
    }
    if (iterable.is(Type::module)) need_python("going through " + std::string(iterable.text) + " is not supported");
    if (!iterable.is_container()) fail("a value of type " + iterable.type_name() + " has no items to go through");
    const Objects& items = iterable.items();
    spend_steps(items.size());
    if (!iterable.is(Type::iterator)) return items;
    return {items.begin() + static_cast<std::ptrdiff_t>(std::exchange(iterable.container->taken, items.size())),
            items.end()};
}

std::size_t Runtime::hash(const Object& key) {
    spend_on(key.text);
    if (key.is(Type::text)) return std::hash<std::string_view>()(key.text);
    if (key.is_number()) return std::hash<double>()(key.number());
    if (!key.is_container()) return 0;
    if (!key.is(Type::tuple)) fail("a " + key.type_name() + " cannot be a key of a dict or an item of a set");
    const Level level = descend();
    std::size_t combined = 1;
    for (const Object& item : key.items()) combined = combined * 31 + hash(item);
    return combined;
}

std::optional<std::size_t> Runtime::position_of(const Object& keyed, const Object& key) {
    const Container& table = *keyed.container;
    if (!table.index.empty()) {
        const auto [first, last] = table.index.equal_range(hash(key));
        for (auto entry = first; entry != last; ++entry) {
            if (equal(table.items[entry->second], key)) return entry->second;
        }
        return std::nullopt;
    }
    const bool is_text = key.is(Type::text);
    if (is_text) {
        spend_on(key.text);
    } else {
        hash(key);  // refuses what cannot be a key
    }
    for (std::size_t position = 0; position < table.items.size(); ++position) {
        const Object& item = table.items[position];
        if (is_text ? item.is(Type::text) && item.text == key.text : equal(item, key)) return position;
    }
    return std::nullopt;
}

std::optional<Object> Runtime::get(const Object& dict, const Object& key) {
    const auto position = position_of(dict, key);
    return position ? std::optional(dict.container->values[*position]) : std::nullopt;
}

std::size_t Runtime::put(const Object& keyed, const Object& key, const Object& value) {
    Container& table = *keyed.container;
    if (const auto position = position_of(keyed, key)) {
        table.values[*position] = value;
        return *position;
    }
    spend_memory(4, sizeof(Object));
    table.items.push_back(key);
    table.values.push_back(value);
    if (table.items.size() > largest_without_index || !table.index.empty()) {
        // All of them, the first time.
        for (std::size_t at = table.index.size(); at < table.items.size(); ++at) {
            table.index.emplace(hash(table.items[at]), at);
        }
    }
    return table.items.size() - 1;
}

void Runtime::erase(const Object& keyed, std::size_t position) {
    Container& table = *keyed.container;
    spend_steps(table.items.size() / 8);
    table.items.erase(table.items.begin() + static_cast<std::ptrdiff_t>(position));
    table.values.erase(table.values.begin() + static_cast<std::ptrdiff_t>(position));
    std::erase_if(table.index, [&](const auto& entry) { return entry.second == position; });
    for (auto& entry : table.index) entry.second -= entry.second > position;
}

void Runtime::update(const Object& dict, const Object& other) {
    if (other.is(Type::dict)) {
        const Container& entries = *other.container;
        for (std::size_t at = 0; at < entries.items.size(); ++at) put(dict, entries.items[at], entries.values[at]);
        return;
    }
    for (const Object& pair : items_of(other)) {
        const Objects parts = items_of(pair);
        if (parts.size() != 2) fail("a dict is made of pairs, but one has " + std::to_string(parts.size()) + " items");
        put(dict, parts[0], parts[1]);
    }
}

Object Runtime::set_of(const Object& iterable) {
    const Object set = container(Type::set);
    for (const Object& item : items_of(iterable)) put(set, item);
    return set;
}

bool Object::truthy() const {
    if (is_number()) return number() != 0;
    if (is(Type::text)) return !text.empty();
    if (is(Type::function) || is(Type::module) || is(Type::iterator)) return true;
    return is_container() && !items().empty();
}

std::string Object::type_name() const {
    constexpr const char* names[] = {"NoneType", "bool",  "int",  "float", "str",           "function", "module",
                                     "list",     "tuple", "dict", "set",   "range or view", "iterator"};
    return names[static_cast<int>(type)];
}

}  // namespace blocksmith::recipe::python
