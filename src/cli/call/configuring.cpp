#include "cli/call/configuring.hpp"

#include "cli/reports/reporting.hpp"
#include "cli/terminal/output.hpp"
#include "store/permissions.hpp"
#include "system/files.hpp"
#include "system/safe_folders.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::cli {
namespace {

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

}  // namespace

void adopt(Configuration configuration, Invocation& invocation, bool shows) {
    invocation.settings = std::move(configuration.settings);
    choose_colour(invocation.settings.text("color"), invocation.settings.flag("json"), invocation.environment);
    store::use_umask(invocation.settings);
    if (invocation.settings.flag("tmpdir") && !shows) {
        const std::string folder = invocation.settings.text("tmpdir");
        const Trust trust{invocation.settings.software_path()};
        // It may be one that only compute nodes have. A build says so if it lacks it, or if it is another user's.
        catch_error([&] { make_safe_folder(folder, trust); });
        if (is_safe_folder(folder, trust)) invocation.environment["TMPDIR"] = folder;
    }
    const Findings& findings = configuration.findings;
    tell(findings);
    if (shows) {
        invocation.options.update({{"findings", values_of(findings)}, {"files", configuration.files}});
    } else if (has_error(findings)) {
        const bool is_sites = std::any_of(findings.begin(), findings.end(), [](const Finding& finding) {
            return finding.id == "unsupported-setting" && !contains(finding.message, "(from the command line)");
        });
        throw Error::input("nothing was done, because of the settings above")
            .with_suggestion(is_sites ? "--ignore-easybuild-options=NAME,... passes over those that you can do without"
                                      : "");
    }
}

ShownSetting shown_setting(const Invocation& invocation, const std::string& name) {
    const Settings& settings = invocation.settings;
    std::string origin = settings.origin(name);
    if (name == "robot-paths" && settings.robot_paths() != settings.list(name))
        origin = settings.origin("robot") + (origin == "default" ? "" : ", " + origin);
    const Value value = without_header_values(name, effective_value(settings, name));
    return {value.truthy() && !value.is_bool() ? redactor_of(invocation).redact(value) : value, origin};
}

ExitStatus shown_status(const Invocation& invocation) {
    const List& findings = invocation.options["findings"].items();
    const auto is_error = [](const Value& finding) { return finding["severity"] == "error"; };
    return std::any_of(findings.begin(), findings.end(), is_error) ? ExitStatus::bad_input : ExitStatus::done;
}

}  // namespace blocksmith::cli
