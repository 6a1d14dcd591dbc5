#pragma once

#include "cli/parsing/command.hpp"

// What install and plan share.

namespace blocksmith::cli {
namespace option {
inline constexpr OptionSpec rebuild_dependents{
    "with-dependents", nullptr, "With --rebuild: also all that was built against these recipes or modules, as it was"};
inline constexpr OptionSpec only_deps{"only-deps", nullptr, "Only what the recipes need, and not the recipes"};
inline constexpr OptionSpec dump_env_script{
    "dump-env-script", nullptr, "Only each recipe's build environment, as RECIPE.env to source; plan prints it"};
inline constexpr OptionSpec overwrite_script{"overwrite", nullptr, "Replace such a script if it differs"};
}  // namespace option

/// Throws an input error if a setting contradicts one of these options.
Invocation with_scope(Invocation invocation, const Options& options);

/// --dump-env-script, into the current directory.
ExitStatus write_environment_scripts(const Invocation& invocation, bool overwrite, const char* overwriting_option);
ExitStatus print_environment_scripts(const Invocation& invocation);

}  // namespace blocksmith::cli
