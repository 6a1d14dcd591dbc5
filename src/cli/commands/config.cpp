#include "cli/commands/commands.hpp"
#include "cli/parsing/configuring.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec changed{"changed", nullptr, "Only the settings that a file, a variable or an option sets"};
}  // namespace option
namespace {

ExitStatus run_config(const Invocation& invocation, const Options& options) {
    const Settings& settings = invocation.settings;
    List entries;
    std::vector<Strings> rows;
    for (const std::string& name : invocation.operands.empty() ? setting_names() : invocation.operands) {
        const auto [value, origin] = shown_setting(invocation, setting_named(name));
        if (origin == "default" && options.has(option::changed)) continue;
        entries.emplace_back(Dict{{"name", name}, {"value", value}, {"origin", origin}});
        rows.push_back({name,
                        value.is_none()   ? ""
                        : value.is_list() ? join(value.texts(), ",")
                                          : to_display(value),
                        origin});
    }
    if (settings[setting::json]) {
        print_json(Dict{
            {"settings", entries}, {"files", options.settings_files}, {"findings", encode(options.settings_findings)}});
    } else {
        print_table(rows);
    }
    return options.settings_status();
}

}  // namespace

const CommandSpec config_command{
    "config",
    "[SETTING...]",
    "List each setting and where it came from",
    "Lowest priority first: EasyBuild's configuration files and EASYBUILD_* variables; "
    "/etc/xdg/blocksmith/config.toml;\n"
    "~/.config/blocksmith/config.toml; --configfiles; BLOCKSMITH_* variables; the command line.\n\n"
    "  blocksmith config --changed\n"
    "  blocksmith config installpath robot-paths",
    {option::changed},
    run_config,
    "*",
    {},
    Setup::shown_settings};

}  // namespace blocksmith::cli
