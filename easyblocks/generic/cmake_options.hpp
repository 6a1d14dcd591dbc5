#pragma once

#include <blocksmith/plugin.hpp>

namespace generic {

/// The -D options that CMakeMake passes, as a table by name. Each is recorded with its reason.
blocksmith::Decision cmake_options(blocksmith::Context& context);

/// Whether the command line sets this CMake variable, with or without a type.
bool defines(std::string_view options, std::string_view variable);

}  // namespace generic
