#pragma once

// Turns structs into values and back, so that a format is declared once, beside its type:
//
//     struct Gpu {
//         std::string name;
//         std::optional<int> memory_mib;
//         BLOCKSMITH_FIELDS(required(name), sparse(memory_mib))
//     };
//
// A member is a flag, a number, text, a Value, a Dict, an enum with BLOCKSMITH_ENUM, such a struct, or an optional,
// vector, set or map of those. A vector of (text, T) pairs is a table that keeps its order. Any other type needs
// `Value to_value(const T&)` and `void from_value(const Value&, T&)` beside it.

#include <blocksmith/value.hpp>

#include <map>
#include <optional>
#include <set>

/// A member's key is its name without a last underscore. A key that is missing or null leaves the member as it is, and
/// keys that no member has are passed over.
#define BLOCKSMITH_FIELDS(...)                           \
    template <class Visitor>                             \
    void visit_fields(Visitor& visitor) {                \
        using namespace ::blocksmith::fields;            \
        static const FieldKeys field_keys(#__VA_ARGS__); \
        visitor(field_keys, __VA_ARGS__);                \
    }

/// After an enum: the names of its values, in their order.
#define BLOCKSMITH_ENUM(Type, ...)                            \
    [[maybe_unused]] constexpr const char* enum_names(Type) { \
        return #__VA_ARGS__;                                  \
    }

namespace blocksmith {

template <class T>
Value encode(const T& object);
/// Throws a TypeError that names the field: "gpus: name: expected text, found a list".
template <class T>
void decode_into(const Value& value, T& object);

namespace fields {

enum class Mode { always, required, sparse, flat, rest };

template <class T, Mode mode>
struct Marked {
    T& member;
};

// clang-format off
/// Reading fails without it.
template <class T> Marked<T, Mode::required> required(T& member) { return {member}; }
/// Not written if it is empty, false or 0; an optional one, if it has no value.
template <class T> Marked<T, Mode::sparse> sparse(T& member) { return {member}; }
/// Its fields stand among those of this struct. An optional one is read if its first key is there.
template <class T> Marked<T, Mode::flat> flat(T& member) { return {member}; }
/// Holds the keys that no other member has.
inline Marked<Dict, Mode::rest> rest(Dict& member) { return {member}; }

template <class T, Mode mode> Marked<T, mode> marked(Marked<T, mode> member) { return member; }
template <class T> Marked<T, Mode::always> marked(T& member) { return {member}; }

template <class T, template <class...> class Template> inline constexpr bool is_a = false;
template <template <class...> class Template, class... T> inline constexpr bool is_a<Template<T...>, Template> = true;
template <class T> inline constexpr bool is_table = is_a<T, std::map>;
template <class T> inline constexpr bool is_table<std::vector<std::pair<std::string, T>>> = true;
template <class T, class = void> inline constexpr bool is_named_enum = false;
template <class T> inline constexpr bool is_named_enum<T, std::void_t<decltype(enum_names(std::declval<T>()))>> = true;
// clang-format on

/// The keys in "required(name), default_, ...". For a static variable: they are never freed.
class FieldKeys {
public:
    explicit FieldKeys(std::string_view names);

    const std::string_view* begin() const { return keys_; }
    std::string_view at(int index) const;
    /// Throws a TypeError that lists the keys.
    int index_of(const Value& name) const;

private:
    const std::string_view* keys_ = nullptr;
    int size_ = 0;
};

template <class Enum>
const FieldKeys& enum_keys() {
    static const FieldKeys keys(enum_names(Enum()));
    return keys;
}

Dict entries_except(const Value& value, const Strings& keys);
[[noreturn]] void throw_in(std::string_view key, const std::string& problem);

struct KeyLister {
    Strings keys;

    template <class... Members>
    void operator()(const FieldKeys& names, Members&&... members) {
        const std::string_view* key = names.begin();
        (field(*key++, marked(members)), ...);
    }

    template <class T, Mode mode>
    void field(std::string_view key, Marked<T, mode> field) {
        if constexpr (mode == Mode::flat && is_a<T, std::optional>) {
            typename T::value_type().visit_fields(*this);
        } else if constexpr (mode == Mode::flat) {
            field.member.visit_fields(*this);
        } else if constexpr (mode != Mode::rest) {
            keys.emplace_back(key);
        }
    }
};

template <class T, class = void>
inline constexpr bool has_fields = false;
template <class T>
inline constexpr bool
    has_fields<T, std::void_t<decltype(std::declval<T&>().visit_fields(std::declval<KeyLister&>()))>> = true;

}  // namespace fields

template <class T>
const Strings& field_names() {
    static const Strings names = [] {
        fields::KeyLister lister;
        T().visit_fields(lister);
        return lister.keys;
    }();
    return names;
}

template <class Enum>
std::string enum_name(Enum value) {
    return std::string(fields::enum_keys<Enum>().at(static_cast<int>(value)));
}

namespace fields {

struct Writer {
    Dict entries;

    template <class... Members>
    void operator()(const FieldKeys& keys, Members&&... members) {
        if (entries.empty()) entries.reserve(sizeof...(members));
        const std::string_view* key = keys.begin();
        (field(*key++, marked(members)), ...);
    }

    template <class T, Mode mode>
    void field(std::string_view key, Marked<T, mode> field) {
        if constexpr (mode == Mode::flat || mode == Mode::rest) {
            entries.update(encode(field.member).entries());
        } else if constexpr (mode != Mode::sparse) {
            entries.append(key, encode(field.member));
        } else if constexpr (is_a<T, std::vector> || std::is_same_v<T, std::string>) {
            if (!field.member.empty()) entries.append(key, encode(field.member));
        } else if (Value value = encode(field.member);
                   is_a<T, std::optional> || std::is_same_v<T, Value> ? !value.is_none() : value.truthy()) {
            entries.append(key, std::move(value));
        }
    }
};

struct Reader {
    const Value& value;
    Dict* others = nullptr;

    template <class... Members>
    void operator()(const FieldKeys& keys, Members&&... members) {
        const std::string_view* key = keys.begin();
        (field(*key++, marked(members)), ...);
        if constexpr ((std::is_same_v<Members, Marked<Dict, Mode::rest>> || ...)) {
            KeyLister known;
            known(keys, members...);
            *others = entries_except(value, known.keys);
        }
    }

    template <class T, Mode mode>
    void field(std::string_view key, Marked<T, mode> field) {
        if constexpr (mode == Mode::rest) {
            others = &field.member;
        } else if constexpr (mode == Mode::flat && is_a<T, std::optional>) {
            if (!value[field_names<typename T::value_type>().front()].is_none()) decode_into(value, field.member);
        } else if constexpr (mode == Mode::flat) {
            decode_into(value, field.member);
        } else if (const Value& found = value[key]; !found.is_none()) {
            try {
                decode_into(found, field.member);
            } catch (const TypeError& error) {
                throw_in(key, error.what());
            }
        } else if (mode == Mode::required) {
            throw_in(key, "it is missing");
        }
    }
};

}  // namespace fields

template <class T>
Value encode(const T& object) {
    using namespace fields;
    if constexpr (has_fields<T>) {
        Writer writer;
        const_cast<T&>(object).visit_fields(writer);  // which only reads
        return std::move(writer.entries);
    } else if constexpr (is_named_enum<T>) {
        return enum_keys<T>().at(static_cast<int>(object));
    } else if constexpr (is_a<T, std::optional>) {
        return object ? encode(*object) : Value();
    } else if constexpr (is_table<T>) {
        Dict entries;
        entries.reserve(object.size());
        for (const auto& [key, item] : object) entries.append(key, encode(item));
        return entries;
    } else if constexpr (is_a<T, std::vector> || is_a<T, std::set>) {
        List items;
        items.reserve(object.size());
        for (const auto& item : object) items.push_back(encode(item));
        return items;
    } else if constexpr (std::is_convertible_v<const T&, Value>) {
        return object;
    } else {
        return to_value(object);
    }
}

/// None gives T's defaults.
template <class T>
T decode(const Value& value) {
    T object{};
    if (!value.is_none()) decode_into(value, object);
    return object;
}

template <class T>
void decode_into(const Value& value, T& object) {
    using namespace fields;
    if constexpr (has_fields<T>) {
        static_cast<void>(value.as_dict());
        Reader reader{value};
        object.visit_fields(reader);
    } else if constexpr (is_named_enum<T>) {
        object = static_cast<T>(enum_keys<T>().index_of(value));
    } else if constexpr (std::is_same_v<T, Value>) {
        object = value;
    } else if constexpr (std::is_same_v<T, Dict>) {
        object = value.as_dict();
    } else if constexpr (std::is_same_v<T, std::string>) {
        object = value.as_text();
    } else if constexpr (std::is_same_v<T, Strings>) {
        object = value.texts();
    } else if constexpr (std::is_same_v<T, bool>) {
        object = value.is_integer() ? value.truthy() : value.as_bool();
    } else if constexpr (std::is_integral_v<T>) {
        object = static_cast<T>(value.as_integer());
    } else if constexpr (std::is_floating_point_v<T>) {
        object = static_cast<T>(value.as_real());
    } else if constexpr (is_a<T, std::optional>) {
        object = decode<typename T::value_type>(value);
    } else if constexpr (is_table<T>) {
        object.clear();
        for (const Entry& entry : value.as_dict())
            object.insert(object.end(), {entry.key, decode<typename T::value_type::second_type>(entry.value)});
    } else if constexpr (is_a<T, std::vector> || is_a<T, std::set>) {
        object.clear();
        for (const Value& item : value.as_list()) object.insert(object.end(), decode<typename T::value_type>(item));
    } else {
        from_value(value, object);
    }
}

}  // namespace blocksmith
