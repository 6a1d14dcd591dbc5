#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/reporting.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::cli {
namespace {

// With what the other settings make of a place that is not set.
Value effective_value(const Settings& settings, std::string_view name) {
    if (name == "installpath") return settings.install_path();
    if (name == "installpath-software") return settings.software_path();
    if (name == "installpath-modules") return settings.modules_path();
    if (name == "buildpath") return settings.build_path();
    if (name == "sourcepath") return settings.source_paths();
    if (name == "robot-paths") return settings.robot_paths();
    return settings.get(name);
}

// Any header may carry a secret.
Value without_header_values(std::string_view name, const Value& value) {
    if (name != "http-header-fields-urlpat" || value.is_none()) return value;
    Strings fields = value.texts();
    for (std::string& field : fields) {
        const std::size_t header = field.find("::");
        const std::size_t colon = field.find(':', header == std::string::npos ? 0 : header + 2);
        if (colon != std::string::npos) field = field.substr(0, colon) + ": ***";
    }
    return fields;
}

ExitStatus run(const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    for (const std::string& name : invocation.operands) {
        if (!find_setting(name))
            throw Error::input("unknown setting '" + name + "'").with_suggestion(did_you_mean(name, setting_names()));
    }
    const Redactor redactor = redactor_of(invocation);
    List entries;
    std::vector<Strings> rows;
    for (const std::string& name : invocation.operands.empty() ? setting_names() : invocation.operands) {
        std::string origin = settings.origin(name);
        if (name == "robot-paths" && settings.robot_paths() != settings.list(name))
            origin = settings.origin("robot") + (origin == "default" ? "" : ", " + origin);
        if (origin == "default" && invocation.options["changed"].truthy()) continue;
        const Value value = redactor.redact(without_header_values(name, effective_value(settings, name)));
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
    const auto is_error = [](const Value& finding) { return finding["severity"] == "error"; };
    return std::any_of(findings.begin(), findings.end(), is_error) ? ExitStatus::bad_input : ExitStatus::done;
}

}  // namespace

CommandSpec config_command() {
    return {
        "config",
        "[NAME...]",
        "List each setting and where it came from",
        "Weakest first: EasyBuild's configuration files and EASYBUILD_* variables; /etc/xdg/blocksmith/config.toml;\n"
        "~/.config/blocksmith/config.toml; --configfiles; BLOCKSMITH_* variables; the command line.",
        {{"changed", nullptr, "Only the settings that something sets"}},
        run};
}

}  // namespace blocksmith::cli
