#pragma once

#include "recipe/python/runtime.hpp"

namespace blocksmith::recipe::python {

Object apply_unary(Runtime& runtime, std::string_view symbol, const Object& operand);
Object apply_binary(Runtime& runtime, std::string_view symbol, const Object& left, const Object& right);
/// As += and the like do: a list, dict or set changes for every name that it has.
Object apply_in_place(Runtime& runtime, std::string_view symbol, const Object& left, const Object& right);
bool compare(Runtime& runtime, std::string_view symbol, const Object& left, const Object& right);

}  // namespace blocksmith::recipe::python
