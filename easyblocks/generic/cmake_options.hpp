#pragma once

#include <blocksmith/plugin.hpp>

namespace blocksmith::generic {

/// The -D options that CMakeMake passes, as a table by name. Each is recorded with its reason.
Decision cmake_options(Context& context);

/// Whether the command line sets this CMake variable, with or without a type.
bool defines(std::string_view options, std::string_view variable);

}  // namespace blocksmith::generic
