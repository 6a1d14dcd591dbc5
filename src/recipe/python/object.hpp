#pragma once

#include "recipe/python/source.hpp"

#include <unordered_map>

namespace blocksmith::recipe::python {

struct Container;
struct Function;

/// A Python value. Copies share their container, as Python's names do. The runtime owns what it points to.
struct Object {
    /// A view is a range or the keys, values or items of a dict. An iterator can be gone through once. Both are filled
    /// when they are made.
    enum class Type { none, boolean, integer, real, text, function, module, list, tuple, dict, set, view, iterator };

    Type type = Type::none;
    Place place;            ///< where it was made
    std::string_view text;  ///< also the name of a module
    union {
        std::int64_t integer = 0;  ///< also of a boolean
        double real;
        Container* container;
        const Function* function;
    };

    bool is(Type other) const { return type == other; }
    bool is_whole() const { return is(Type::integer) || is(Type::boolean); }
    bool is_number() const { return is_whole() || is(Type::real); }
    bool is_container() const { return type >= Type::list; }
    bool is_keyed() const { return is(Type::dict) || is(Type::set); }
    double number() const { return is(Type::real) ? real : static_cast<double>(integer); }
    /// Of a container; of a dict, its keys.
    std::vector<Object>& items() const;
    bool truthy() const;
    /// Python's name: "str", "NoneType".
    std::string type_name() const;
};
using Objects = std::vector<Object>;
using Type = Object::Type;

/// Dicts and sets keep the order of insertion.
struct Container {
    Objects items;
    Objects values;  ///< of a dict or set, beside each item
    /// Positions by hash, once a dict or set is too large to search.
    std::unordered_multimap<std::size_t, std::size_t> index;
    std::size_t taken = 0;  ///< of an iterator
};

inline Objects& Object::items() const {
    return container->items;
}

}  // namespace blocksmith::recipe::python
