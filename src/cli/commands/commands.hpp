#pragma once

#include "cli/parsing/command.hpp"

namespace blocksmith::cli {

// The options that `eb` hands on. Each other one stands beside its command.
namespace option {
inline constexpr OptionSpec force{"force", nullptr, "Replace checksums that are wrong or of another kind"};
inline constexpr OptionSpec pr_title{"pr-title", "TEXT", "The title; by default it names the files"};
inline constexpr OptionSpec pr_descr{"pr-descr", "TEXT", "The description"};
inline constexpr OptionSpec pr_commit_msg{"pr-commit-msg", "TEXT", "The commit's message; by default the title"};
inline constexpr OptionSpec pr_branch_name{"pr-branch-name", "NAME",
                                           "The branch to push; if it exists, it gets a further commit"};
inline constexpr OptionSpec pr_target_branch{"pr-target-branch", "NAME",
                                             "The branch to merge into; by default the repository's main one"};
inline constexpr OptionSpec remote{"remote", "NAME-OR-URL",
                                   "Where to push: the repository or your fork; by default origin"};
}  // namespace option

// One file each.
CommandSpec check_command();
CommandSpec clean_command();
CommandSpec config_command();
CommandSpec convert_command();
CommandSpec diff_command();
CommandSpec easyblocks_command();
CommandSpec explain_command();
CommandSpec generate_command();
CommandSpec host_command();
CommandSpec inject_checksums_command();
CommandSpec install_command();
CommandSpec jobs_command();
CommandSpec list_command();
CommandSpec new_command();
CommandSpec new_pr_command();
CommandSpec plan_command();
CommandSpec report_command();
CommandSpec search_command();
CommandSpec show_command();
CommandSpec test_pr_command();
CommandSpec uninstall_command();
CommandSpec verify_command();
CommandSpec worker_command();

}  // namespace blocksmith::cli
