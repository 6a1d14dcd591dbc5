#pragma once

#include "cli/command.hpp"

// What `eb` prints in EasyBuild's own form. A call's options are those of the tables [actions] and [details].

namespace blocksmith::cli::eb {

/// --dry-run and -D
ExitStatus dry_run(const Invocation& invocation);
/// -M
ExitStatus missing_modules(const Invocation& invocation);
/// -x: `explain` for each recipe that would be built.
ExitStatus extended_dry_run(const Invocation& invocation);
ExitStatus check_conflicts(const Invocation& invocation);
ExitStatus dependency_graph(const Invocation& invocation);

/// --search, -S and --search-filename
ExitStatus search(const Invocation& invocation);

/// --show-config and --show-full-config
ExitStatus show_config(const Invocation& invocation);
ExitStatus show_config_files(const Invocation& invocation);
ExitStatus show_recipes(const Invocation& given);
ExitStatus last_log(const Invocation& invocation);
ExitStatus help(const Invocation& invocation);
ExitStatus version(const Invocation& invocation);

/// The folder that `paths` share, for a variable of that name to stand for. Empty if that would save too little.
std::string shared_folder(const Strings& paths, const std::string& variable);

}  // namespace blocksmith::cli::eb
