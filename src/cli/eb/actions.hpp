#pragma once

#include "cli/parsing/command.hpp"
#include "settings/easybuild_options.hpp"

// What `eb` prints in EasyBuild's own form.

namespace blocksmith::cli::eb {

// From the tables [actions] and [details] of configs/easybuild_options.toml.
namespace option {
// clang-format off
inline constexpr OptionSpec terse{"terse"}, dry_run{"dry-run"}, dep_graph{"dep-graph"};
inline constexpr OptionSpec show_full_config{"show-full-config"}, search{"search"};
inline constexpr OptionSpec search_short{"search-short"}, search_filename{"search-filename"};
inline constexpr OptionSpec search_paths{"search-paths"}, ignore_dirs{"ignore-dirs"};
inline constexpr OptionSpec consider_archived_easyconfigs{"consider-archived-easyconfigs"};
inline constexpr OptionSpec new_pr{"new-pr"}, preview_pr{"preview-pr"};
inline constexpr OptionSpec pr_target_account{"pr-target-account"}, pr_target_repo{"pr-target-repo"};
inline constexpr OptionSpec inject_checksums{"inject-checksums"}, dump_test_report{"dump-test-report"};
inline constexpr OptionSpec list_software{"list-software"}, try_update_deps{"try-update-deps"};
// clang-format on
}  // namespace option

extern const CommandSpec command;

/// --dry-run and -D
ExitStatus dry_run(const Invocation& invocation, const Options& options);
/// -M
ExitStatus missing_modules(const Invocation& invocation, const Options& options);
/// -x: `explain` for each recipe that would be built.
ExitStatus extended_dry_run(const Invocation& invocation, const Options& options);
ExitStatus check_conflicts(const Invocation& invocation, const Options& options);
ExitStatus dependency_graph(const Invocation& invocation, const Options& options);

/// --search, -S and --search-filename
ExitStatus search(const Invocation& invocation, const Options& options);

ExitStatus list_software(const Invocation& invocation, const Options& options);
ExitStatus list_toolchains(const Invocation& invocation, const Options& options);
/// --copy-ec
ExitStatus copy_recipes(const Invocation& given, const Options& options);

/// --show-config and --show-full-config
ExitStatus show_config(const Invocation& invocation, const Options& options);
ExitStatus show_config_files(const Invocation& invocation, const Options& options);
ExitStatus show_recipes(const Invocation& given, const Options& options);
ExitStatus last_log(const Invocation& invocation, const Options& options);
ExitStatus help(const Invocation& invocation, const Options& options);
ExitStatus version(const Invocation& invocation, const Options& options);

/// The folder that `paths` share, for a variable of that name to stand for. Empty if that would save too little.
std::string shared_folder(const Strings& paths, const std::string& variable);

struct Arguments {
    GivenSettings options;  ///< under their full names
    Strings operands;
};

/// Splits a command line as EasyBuild does: -Dr, a value after a space, a long option cut short. Throws an input error.
Arguments split_arguments(const Strings& words, const EasyBuildOptions& known);

}  // namespace blocksmith::cli::eb
