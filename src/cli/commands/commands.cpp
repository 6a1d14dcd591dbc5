#include "cli/commands/commands.hpp"

namespace blocksmith::cli {

const std::vector<CommandSpec>& all_commands() {
    // clang-format off
    static const std::vector<CommandSpec> commands{
        install_command(),
        jobs_command(),
        list_command(),
        verify_command(),
        uninstall_command(),
        clean_command(),

        plan_command(),
        explain_command(),
        check_command(),
        diff_command(),
        show_command(),
        search_command(),

        new_command(),
        convert_command(),
        inject_checksums_command(),
        test_pr_command(),
        report_command(),
        new_pr_command(),

        host_command(),
        easyblocks_command(),
        config_command(),
        generate_command(),
        eb_command(),
        worker_command(),
    };
    // clang-format on
    return commands;
}

}  // namespace blocksmith::cli
