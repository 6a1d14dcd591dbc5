#pragma once

#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>

namespace blocksmith::python {

/// The decision "python": a path or a name on PATH, not quoted.
Decision choose_interpreter(Context& context);
/// The decision "site_packages": a folder relative to the prefix.
Decision choose_site_packages(Context& context);

/// What %(python)s stands for. It is fixed before any module is loaded, and holds for every iteration.
std::string interpreter_template(Context& context);
/// "3.11"; unknown in a plan unless Python is a dependency.
Answer<std::string> interpreter_version(Context& context);
/// What the interpreter prints for one line of code.
Answer<std::string> evaluate(Context& context, std::string_view code);
bool uses_system_python(Context& context);
/// An error if the system's interpreter is needed and none fits the recipe.
void require_interpreter(Context& context);

}  // namespace blocksmith::python
