#pragma once

#include "cli/command.hpp"

namespace blocksmith::cli {

/// In the order of --help.
const std::vector<CommandSpec>& all_commands();

// One file each; eb has a folder.
CommandSpec check_command();
CommandSpec clean_command();
CommandSpec config_command();
CommandSpec convert_command();
CommandSpec diff_command();
CommandSpec easyblocks_command();
CommandSpec eb_command();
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
