#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace blocksmith {

/// Environment variables as a value. Nothing changes the process's own.
using Environment = std::map<std::string, std::string, std::less<>>;

Environment current_environment();
/// Empty if unset.
std::string value_of(const Environment& environment, std::string_view name);
/// The first executable of that name on the environment's PATH; a name with a slash is taken as it is.
std::optional<std::string> find_program(const std::string& name, const Environment& environment);
bool is_variable_name(std::string_view name);

}  // namespace blocksmith
