#pragma once

#include <blocksmith/text.hpp>

// Reading modulefiles without running them. Only statements whose arguments are literals count.

namespace blocksmith::lmod {

/// The arguments of a line `command("a", "b")`; none for any other line.
Strings lua_arguments(std::string_view line, std::string_view command);
/// The same for `command a b`.
Strings tcl_arguments(std::string_view line, std::string_view command);

/// What a modulefile does, whatever the conditions around it.
struct Statements {
    Strings loads;
    Strings sure_loads;    ///< those that are loaded afterwards, whatever was before
    Strings module_paths;  ///< what it adds to MODULEPATH
};
/// Lua or Tcl, by the file's name. None for a file that cannot be read.
Statements read_statements(const std::string& file);
Statements statements_in(std::string_view text, bool lua);

}  // namespace blocksmith::lmod
