#pragma once

#include "recipe/python/runtime.hpp"

// The part of Python's `os` that touches no file. An object of type module has its dotted name as its text, and
// os.environ is one too.

namespace blocksmith::recipe::python {

/// "os" and "os.path".
bool is_known_module(std::string_view name);
/// For a dotted name such as "os.path.join".
Object import_name(Runtime& runtime, std::string_view name);
Object module_attribute(Runtime& runtime, const Object& module, std::string_view name);

bool is_environ(const Object& object);
/// os.environ[name]
Object require_variable(Runtime& runtime, const Object& name);
/// os.environ.get(name)
Object find_variable(Runtime& runtime, const Object& name);

}  // namespace blocksmith::recipe::python
