#pragma once

#include <blocksmith/options.hpp>
#include <blocksmith/version_tables.hpp>

namespace blocksmith::simulation {

/// Tells CMake's old search for Python where the dependency's headers and library are.
inline void add_python_files(Context& context, Options& options) {
    const auto python = context.dependency("Python");
    if (!python) return;
    const auto find = [&](const std::string& start, const std::string& end) {
        // Before 3.8 there is a letter after the version.
        const std::string name = start + short_version(python->version);
        const Strings found = context.glob(python->root, name + "*" + end).value_or({});
        return found.empty() ? python->root + "/" + name + end : found.front();
    };
    options.set("-DPYTHON_INCLUDE_DIR", find("include/python", ""), "CMake could take the system's");
    options.set("-DPYTHON_LIBRARY", find("lib/libpython", ".so"), "CMake could take the system's");
}

}  // namespace blocksmith::simulation
