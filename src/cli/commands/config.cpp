#include "cli/call/configuring.hpp"
#include "cli/commands/commands.hpp"
#include "cli/terminal/output.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

namespace blocksmith::cli {
namespace {

ExitStatus run_config(const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    for (const std::string& name : invocation.operands) {
        if (!find_setting(name))
            throw Error::input("unknown setting '" + name + "'").with_suggestion(did_you_mean(name, setting_names()));
    }
    List entries;
    std::vector<Strings> rows;
    for (const std::string& name : invocation.operands.empty() ? setting_names() : invocation.operands) {
        const auto [value, origin] = shown_setting(invocation, name);
        if (origin == "default" && invocation.options["changed"].truthy()) continue;
        entries.emplace_back(Dict{{"name", name}, {"value", value}, {"origin", origin}});
        rows.push_back({name,
                        value.is_none()   ? ""
                        : value.is_list() ? join(value.texts(), ",")
                                          : to_display(value),
                        origin});
    }
    const List& findings = invocation.options["findings"].items();
    if (settings.flag("json")) {
        print_json(Dict{{"settings", entries}, {"files", invocation.options["files"].items()}, {"findings", findings}});
    } else {
        print_table(rows);
    }
    return shown_status(invocation);
}

}  // namespace

CommandSpec config_command() {
    return {
        "config",
        "[SETTING...]",
        "List each setting and where it came from",
        "Weakest first: EasyBuild's configuration files and EASYBUILD_* variables; /etc/xdg/blocksmith/config.toml;\n"
        "~/.config/blocksmith/config.toml; --configfiles; BLOCKSMITH_* variables; the command line.\n\n"
        "  blocksmith config --changed\n"
        "  blocksmith config installpath robot-paths",
        {{"changed", nullptr, "Only the settings that something sets"}},
        run_config,
        "*",
        {},
        Setup::shown_settings};
}

}  // namespace blocksmith::cli
