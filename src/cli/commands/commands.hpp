#pragma once

#include "cli/parsing/command.hpp"
#include "cli/terminal/output.hpp"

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

/// Ends a command with its result: `json` with --json, and else the lines of `text`.
inline ExitStatus answer(const Invocation& invocation, const Value& json, std::string_view text) {
    invocation.settings[setting::json] ? print_json(json) : print_line(text);
    return ExitStatus::done;
}

// One file each.
extern const CommandSpec cache_command, check_command, clean_command, config_command, convert_command, diff_command,
    easyblocks_command, explain_command, generate_command, host_command, inject_checksums_command, install_command,
    jobs_command, list_command, new_command, new_pr_command, plan_command, port_command, report_command, search_command,
    show_command, test_pr_command, uninstall_command, verify_command, worker_command;

}  // namespace blocksmith::cli
