#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/help.hpp"
#include "cli/output.hpp"
#include "forge/forge.hpp"
#include "system/files.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::cli {
namespace {

std::vector<CommandSpec> all_commands() {
    // clang-format off
    return {
        install_command(),
        jobs_command(),
        list_command(),
        verify_command(),
        uninstall_command(),
        clean_command(),
        explain_command(),
        check_command(),
        diff_command(),
        plan_command(),
        show_command(),
        search_command(),
        test_pr_command(),
        report_command(),
        new_pr_command(),
        convert_command(),
        inject_checksums_command(),
        easyblocks_command(),
        config_command(),
        eb_command(),
        worker_command(),
        host_command(),
    };
    // clang-format on
}

const CommandSpec& find_command(const std::vector<CommandSpec>& commands, const std::string& name) {
    Strings names;
    for (const CommandSpec& command : commands) {
        if (command.name == name) return command;
        names.emplace_back(command.name);
    }
    const std::string nearest = did_you_mean(name, names);
    throw Error::input(name.starts_with("-") ? "options follow the command, but " + name + " comes first"
                                             : "unknown command '" + name + "'")
        .with_suggestion(nearest.empty() ? "'blocksmith --help' lists the commands" : nearest);
}

ExitStatus dispatch(Strings arguments, const Environment& tokens) {
    const std::vector<CommandSpec> commands = all_commands();
    if (arguments.empty())
        throw Error::input("no command given").with_suggestion("'blocksmith --help' lists the commands");
    const std::string name = arguments.front();
    arguments.erase(arguments.begin());

    if (name == "--version") {
        print_line("blocksmith " + std::string(Installation::version()));
    } else if (name == "--help" || name == "-h" || name == "help") {
        arguments.empty() ? print_overview(commands) : print_help(find_command(commands, arguments.front()));
    } else if (contains(arguments, "--help") || contains(arguments, "-h")) {
        print_help(find_command(commands, name));
    } else {
        const CommandSpec& command = find_command(commands, name);
        const Environment environment = current_environment();
        Invocation invocation{
            {}, {}, Settings(value_of(environment, "HOME")), environment, Installation::of_this_program()};
        invocation.tokens = tokens;
        parse_arguments(command, arguments, invocation);
        return command.run(invocation);
    }
    return ExitStatus::done;
}

}  // namespace
}  // namespace blocksmith::cli

int main(int argc, char** argv) {
    using namespace blocksmith;
    ExitStatus status = ExitStatus::done;
    const std::optional<Error> error = catch_error([&] {
        Strings arguments(argv + 1, argv + argc);
        if (base_name(argv[0]) == "eb") arguments.insert(arguments.begin(), "eb");
        status = cli::dispatch(std::move(arguments), forge::take_tokens());
        cli::flush_results();
    });
    if (error) cli::tell(*error);
    return static_cast<int>(error ? error->status : status);
}
