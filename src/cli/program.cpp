#include "cli/program.hpp"

#include "cli/adopt/command.hpp"
#include "cli/audit/command.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/deprecate.hpp"
#include "cli/eb/actions.hpp"
#include "cli/manual/pages.hpp"
#include "cli/parsing/arguments.hpp"
#include "cli/terminal/console.hpp"
#include "forge/forge.hpp"
#include "system/files.hpp"

namespace blocksmith::cli {
namespace {

const Commands& all_commands() {
    // clang-format off
    static const Commands commands{
        install_command, jobs_command, list_command, verify_command, audit_command, deprecate_command,
        uninstall_command, clean_command, adopt_command, cache_command,
        plan_command, explain_command, check_command, diff_command, show_command, search_command,
        new_command, convert_command, port_command, inject_checksums_command, test_pr_command, report_command,
        new_pr_command, host_command, easyblocks_command, config_command, generate_command, eb::command,
        worker_command};
    // clang-format on
    return commands;
}

const CommandSpec& find_command(const std::string& name) {
    for (const CommandSpec& command : all_commands()) {
        if (command.name == name) return command;
    }
    throw unknown_command(name, all_commands());
}

/// For help, and for errors that come before the settings are known.
std::string first_colour_wish(const Strings& arguments, const Environment& environment) {
    std::string wish = value_of(environment, "BLOCKSMITH_COLOR");
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        if (arguments[index].starts_with("--color=")) wish = arguments[index].substr(arguments[index].find('=') + 1);
        if (index > 0 && arguments[index - 1] == "--color") wish = arguments[index];
    }
    return wish;
}

ExitStatus dispatch(Strings arguments, const Environment& tokens) {
    const Environment environment = current_environment();
    choose_colour(first_colour_wish(arguments, environment), false, environment);
    if (arguments.empty())
        throw Error::input("no command given").with_suggestion("'blocksmith --help' lists the commands");
    const std::string name = arguments.front();
    arguments.erase(arguments.begin());

    if (name == "--version") {
        const std::string version = Installation::version();
        contains(arguments, "--json") ? print_json(Dict{{"blocksmith", version}}) : print_line("blocksmith " + version);
    } else if (name == "--help" || name == "-h" || name == "help") {
        const bool names_command = !arguments.empty() && !arguments.front().starts_with('-');
        names_command ? print_help(find_command(arguments.front())) : print_overview(all_commands());
    } else if (contains(arguments, "--help") || contains(arguments, "-h")) {
        print_help(find_command(name));
    } else {
        const CommandSpec& command = find_command(name);
        Invocation invocation{
            {}, Settings(value_of(environment, "HOME")), environment, Installation::of_this_program(), tokens};
        invocation.console = terminal_console(false, environment);
        Options options{&all_commands()};
        parse_arguments(command, arguments, invocation, options);
        return command.run(invocation, options);
    }
    return ExitStatus::done;
}

}  // namespace

int run_program(int count, char** words) {
    ExitStatus status = ExitStatus::done;
    const std::optional<Error> error = catch_error([&] {
        Strings arguments(words + 1, words + count);
        if (base_name(words[0]) == "eb") arguments.insert(arguments.begin(), "eb");
        status = dispatch(std::move(arguments), forge::take_tokens());
        flush_results();
    });
    if (error) tell(error->render());
    return static_cast<int>(error ? error->status : status);
}

}  // namespace blocksmith::cli
