#include "cli/parsing/configuring.hpp"

#include "cli/terminal/console.hpp"
#include "cli/terminal/output.hpp"
#include "store/permissions.hpp"
#include "system/files.hpp"
#include "system/safe_folders.hpp"

#include <algorithm>

namespace blocksmith::cli {
namespace {

Value effective_value(const Settings& settings, SettingKey key) {
    if (key == setting::installpath) return settings.install_path();
    if (key == setting::installpath_software) return settings.software_path();
    if (key == setting::installpath_modules) return settings.modules_path();
    if (key == setting::buildpath) return settings.build_path();
    if (key == setting::sourcepath) return settings.source_paths();
    if (key == setting::robot_paths) return settings.robot_paths();
    return settings.value(key);
}

// Any header may carry a secret.
Value without_header_values(SettingKey key, const Value& value) {
    if (key != setting::http_header_fields_urlpat || value.is_none()) return value;
    Strings fields = value.texts();
    for (std::string& field : fields) {
        const std::size_t header = field.find("::");
        const std::size_t colon = field.find(':', header == std::string::npos ? 0 : header + 2);
        if (colon != std::string::npos) field = field.substr(0, colon) + ": ***";
    }
    return fields;
}

}  // namespace

void adopt(Configuration configuration, Invocation& invocation, Options& options, bool shows) {
    invocation.settings = std::move(configuration.settings);
    choose_colour(invocation.settings[setting::color], invocation.settings[setting::json], invocation.environment);
    invocation.console = terminal_console(invocation.settings[setting::json], invocation.environment);
    store::use_umask(invocation.settings);
    if (invocation.settings.has(setting::tmpdir) && !shows) {
        const std::string folder = invocation.settings[setting::tmpdir];
        const Trust trust{invocation.settings.software_path()};
        // It may be one that only compute nodes have. A build says so if it lacks it, or if it is another user's.
        catch_error([&] { make_safe_folder(folder, trust); });
        if (is_safe_folder(folder, trust)) invocation.environment.insert_or_assign("TMPDIR", folder);
    }
    options.settings_files = configuration.files;
    const Findings& findings = options.settings_findings = configuration.findings;
    invocation.tell(findings);
    if (!shows && has_error(findings)) {
        const bool is_sites = std::ranges::any_of(findings, [](const Finding& finding) {
            return finding.id == "unsupported-setting" && !contains(finding.message, "(from the command line)");
        });
        throw Error::input("nothing was done, because of the settings above")
            .with_suggestion(is_sites ? "--ignore-easybuild-options=NAME,... ignores those that you can do without"
                                      : "");
    }
}

ShownSetting shown_setting(const Invocation& invocation, SettingKey key) {
    const Settings& settings = invocation.settings;
    std::string origin = settings.origin(key);
    if (key == setting::robot_paths && settings.robot_paths() != settings[setting::robot_paths])
        origin = settings.origin(setting::robot) + (origin == "default" ? "" : ", " + origin);
    const Value value = without_header_values(key, effective_value(settings, key));
    return {value.truthy() && !value.is_bool() ? invocation.redactor().redact(value) : value, origin};
}

}  // namespace blocksmith::cli
