#pragma once

#include "recipe/python/runtime.hpp"

namespace blocksmith::recipe::python {

Object apply_unary(Runtime& runtime, std::string_view symbol, const Object& operand);
Object apply_binary(Runtime& runtime, std::string_view symbol, const Object& left, const Object& right);
/// As += and the like do: a list, dict or set changes for every name that it has.
Object apply_in_place(Runtime& runtime, std::string_view symbol, const Object& left, const Object& right);
bool compare(Runtime& runtime, std::string_view symbol, const Object& left, const Object& right);

/// What stands between square brackets. In a slice, what is left out is none.
struct Subscript {
    Object index;  ///< or the start of a slice
    Object stop;
    Object step;
    bool is_slice = false;
};

Object get_item(Runtime& runtime, const Object& whole, const Subscript& subscript);
void set_item(Runtime& runtime, const Object& whole, const Subscript& subscript, const Object& value);
void delete_item(Runtime& runtime, const Object& whole, const Subscript& subscript);

/// Python's len().
std::size_t length_of(Runtime& runtime, const Object& object);
[[noreturn]] void fail_on_missing_key(Runtime& runtime, const Object& keyed, const Object& key);

}  // namespace blocksmith::recipe::python
