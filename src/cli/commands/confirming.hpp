#pragma once

#include "cli/parsing/command.hpp"
#include "cli/terminal/output.hpp"

#include <unistd.h>

#include <cstdio>

namespace blocksmith::cli {

namespace option {
inline constexpr OptionSpec yes{"yes", nullptr, "Do not ask"};
}  // namespace option

/// For a command that has shown how it would change the tree. It asks only on a terminal.
inline bool is_confirmed(const Invocation& invocation, const Options& options) {
    if (options.has(option::yes) || invocation.settings[setting::json] || !isatty(STDIN_FILENO)) return true;
    flush_results();
    fputs("Go on? [y/N] ", stderr);
    const int answer = getchar();
    return answer == 'y' || answer == 'Y';
}

}  // namespace blocksmith::cli
