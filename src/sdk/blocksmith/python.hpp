#pragma once

#include <blocksmith/step.hpp>

namespace blocksmith {

/// For an easyblock that extends PythonPackage: the interpreter that it chose, quoted for the shell.
std::string python_program(Context& context);
/// The command with which that interpreter runs `code`.
std::string python_command(Context& context, std::string_view code);

/// "lib/python3.11/site-packages" for "3.11.3".
std::string site_packages_of(std::string_view python_version);
/// Keeps the user's own packages, caches and pip settings out of the build and its checks.
void isolate_python(Step& step);

}  // namespace blocksmith
