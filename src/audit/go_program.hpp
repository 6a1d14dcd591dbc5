#pragma once

#include "audit/versions.hpp"

namespace blocksmith::audit {

/// The modules that Go compiled into a program, and its standard library as "stdlib". None for any other file.
/// Throws Error if the file cannot be read, or is a Go program that does not say.
std::vector<Package> modules_in_go_program(const std::string& path);

}  // namespace blocksmith::audit
