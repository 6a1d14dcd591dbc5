#pragma once

#include <blocksmith/plugin.hpp>
#include <blocksmith/shell.hpp>

// What several of the generic easyblocks share.

namespace blocksmith::generic {

/// The program whose exit status a test command has. Empty if the command may hide that status, as with "|| true":
/// then no failed test must fail the build either.
inline std::string test_program(const std::string& command) {
    for (std::string_view rest = command;; rest.remove_suffix(2)) {
        rest.remove_suffix(last_command(rest).size());
        if (rest.empty()) return program_of(last_command(command));
        if (!ends_with(rest, "&&")) return "";
    }
}

/// A new folder for each iteration and component, since CMake and Meson remember the last options.
inline std::string new_object_directory(Context& context) {
    const std::string first = join_path(context.build_dir(), "easybuild_obj");  // recipes refer to this name
    std::string folder = first;
    for (int number = 0; context.is_directory(folder).value_or(false); ++number)
        folder = first + "_" + std::to_string(number);
    return folder;
}

}  // namespace blocksmith::generic
