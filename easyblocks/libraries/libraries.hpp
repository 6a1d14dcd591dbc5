#pragma once

#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/shell.hpp>

// What several of the easyblocks for libraries share.

namespace blocksmith::libraries {

inline void require_mpi(Context& context) {
    if (context.toolchain().families.mpi.empty())
        context.error("missing-mpi", context.name() + " needs a toolchain with MPI", "toolchain");
}

/// Expects a file for each of the words in `names`.
inline void expect_each(Step& step, std::string_view prefix, std::string_view names, std::string_view suffix = "") {
    for (const std::string& name : split_words(names))
        step.expect_file({join({std::string(prefix), name, std::string(suffix)}, "")});
}

/// What each iteration's configopts assign to a variable of make ("shared") or CMake ("-DSHARED"); empty for nothing.
inline Strings assigned_in_iterations(Context& context, const std::string& variable) {
    Strings iterations = context.raw_parameter("configopts").texts(), values;
    if (iterations.empty()) iterations.emplace_back();
    for (const std::string& options : iterations) {
        std::string& value = values.emplace_back();
        for (const std::string& word : split_command(options)) {
            const std::string text = scan_shell(word).unquoted;
            if (starts_with(text, variable + "=") || starts_with(text, variable + ":"))
                value = text.substr(text.find('=') + 1);
        }
    }
    return values;
}

inline bool is_false_in_cmake(std::string_view value) {
    return contains(Strings{"0", "OFF", "NO", "FALSE", "N"}, to_upper(value));
}

inline void expect_library(Step& step, const std::string& name, bool shared) {
    step.expect_file({"lib/lib" + name + (shared ? ".so" : ".a")});
}

}  // namespace blocksmith::libraries
