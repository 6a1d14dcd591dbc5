#pragma once

#include "recipe/python/machine.hpp"
#include "recipe/python/runtime.hpp"

namespace blocksmith::recipe::python {

/// EasyBuild's constants, such as SOURCE_TAR_GZ, SYSTEM and ARCH.
bool is_constant(std::string_view name);
Strings constant_names();
/// Whether it describes the machine that reads the recipe.
bool is_host_constant(std::string_view name);
/// All of them, where a list stands for a tuple. Those of the host that are not known are left out.
Dict constant_values(const ReadOptions& options);
/// `name` must be a constant.
Object make_constant(Runtime& runtime, std::string_view name, const ReadOptions& options);

}  // namespace blocksmith::recipe::python
