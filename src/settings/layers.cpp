#include "settings/layers.hpp"

#include "settings/easybuild_layers.hpp"
#include "settings/locations.hpp"
#include "settings/waivers.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <algorithm>

namespace blocksmith {
namespace {

// Blocksmith sets these for what it runs, or reads them for another purpose.
bool is_other_variable(const std::string& name) {
    static const Strings patterns = {
        "command", "cores",          "cxx",           "*gpus", "gpu-*",       "why-no-gpu", "*-env",  "test*",
        "*-tests", "thread-modules", "update-golden", "fuzz*", "job-secrets", "handover",   "worker", "*-seed"};
    return matches_any(patterns, name);
}

GivenSettings from_variables(const Environment& environment, Findings& findings) {
    GivenSettings settings;
    for (GivenSetting& given : given_in_variables(environment, "BLOCKSMITH_")) {
        if (find_setting(given.name)) {
            settings.push_back(std::move(given));
        } else if (!is_other_variable(given.name)) {
            const std::string hint = nearest_spelling(given, setting_names());
            findings.push_back({hint.empty() ? Severity::warning : Severity::error, "unknown-setting",
                                "the " + given.origin + " names no setting" + (hint.empty() ? "" : "; " + hint)});
        }
    }
    return settings;
}

/// The files of both kinds that apply, weakest first.
struct Files {
    Strings ours;
    Strings easybuild;
};

Files find_files(const GivenSettings& outside_files, const Environment& environment, Errors& errors) {
    Files files{files_matching(settings_file_patterns(environment)),
                files_matching(easybuild_file_patterns(environment))};
    Strings ignored;
    for (const GivenSetting& given : outside_files) {
        if (given.name != "configfiles" && given.name != "ignoreconfigfiles") continue;
        Settings parsed(value_of(environment, "HOME"));
        assign_given(parsed, given);
        for (const std::string& file : parsed.value(setting_named(given.name)).texts()) {
            if (given.name == "ignoreconfigfiles") {
                ignored.push_back(file);
            } else if (!path_exists(file)) {
                errors.add(Error::input(join({"there is no settings file ", file, origin_remark(given)}, "")));
            } else {
                Strings& kind = to_lower(file).ends_with(".toml") ? files.ours : files.easybuild;
                std::erase(kind, file);
                kind.push_back(file);
            }
        }
    }
    for (Strings* kind : {&files.ours, &files.easybuild})
        std::erase_if(*kind, [&](const std::string& file) { return contains(ignored, file); });
    return files;
}

void check_readable(const std::string& path, Findings& findings) {
    if (const auto problem = why_unreadable(path))
        findings.push_back({Severity::error, "unreadable-settings", *problem});
}

// A pattern finds nothing in a folder that cannot be read, just as in an empty one.
void check_settings_folders(const Settings& settings, const Environment& environment, Findings& findings) {
    Strings patterns = settings_file_patterns(environment);
    if (settings[setting::easybuild_settings]) append(patterns, easybuild_file_patterns(environment));
    // After `su` or `sudo`, $HOME may be another user's, and so are the settings in it.
    const std::string home = value_of(environment, "HOME");
    for (const std::string& pattern : patterns) {
        if (!home.empty() && is_within(pattern, home) && why_unreadable(home)) continue;
        const std::string place = contains(base_name(pattern), "*") ? parent_path(pattern) : pattern;
        if (!contains(settings[setting::ignoreconfigfiles], place)) check_readable(place, findings);
    }
}

// Each is searched before what is shipped, which would take the place of the site's own.
void check_search_paths(const Settings& settings, Findings& findings) {
    for (const Strings& paths : {settings.robot_paths(), settings[setting::toolchain_paths],
                                 settings[setting::include_easyblocks], settings[setting::external_modules_metadata]}) {
        for (const std::string& path : paths) {
            const std::size_t wildcard = path.find_first_of("*?[");
            check_readable(wildcard == std::string::npos ? path : path.substr(0, path.rfind('/', wildcard)), findings);
        }
    }
}

void check_build_settings(const Settings& settings, Findings& findings) {
    const auto report = [&](Severity severity, const char* id, SettingKey key, const std::string& problem) {
        findings.push_back({severity, id, key->name + " (from the " + settings.origin(key) + "): " + problem});
    };
    if (const std::string sysroot = settings[setting::sysroot]; !sysroot.empty() && !is_directory(sysroot))
        report(Severity::error, "invalid-setting", setting::sysroot, "there is no directory " + sysroot);
    for (const auto key : {setting::modules_header, setting::modules_footer}) {
        if (settings.has(key) && !(is_file(settings[key]) && try_read_file(settings[key])))
            report(Severity::error, "invalid-setting", key, "cannot read " + settings[key]);
    }
    if (settings[setting::repository] != "FileRepository")
        report(Severity::note, "ignored-setting", setting::repository, "recipes are archived only in a FileRepository");
    if (settings.has(setting::software_commit) && settings[setting::robot])
        report(Severity::warning, "ignored-setting", setting::robot, "it is off, since software-commit is set");
}

enum class Layer { none, site_file, user_file, variable, command_line };

Layer layer_of(const std::string& origin, const std::string& home) {
    if (origin == "command line") return Layer::command_line;
    if (origin.starts_with("variable ")) return Layer::variable;
    if (!origin.starts_with("file ")) return Layer::none;
    return home.size() > 1 && origin.starts_with("file " + home + "/") ? Layer::user_file : Layer::site_file;
}

using Folder = Setting<SettingSpec::Kind::path>;

std::string described(const Settings& settings, Folder place) {
    return place->name + " " + settings[place] + " (from the " + settings.origin(place) + ")";
}

/// As in EasyBuild, installpath-software wins over installpath and that over the prefix, from any layer. So a trial
/// with --prefix would go into production. An error for each such pair in which the stronger layer loses.
Findings check_overridden_places(const Settings& settings, const std::string& home) {
    Findings findings;
    for (const Folder narrowest : {setting::installpath_software, setting::installpath_modules}) {
        std::vector<Folder> given{narrowest, setting::installpath, setting::prefix};
        std::erase_if(given, [&](Folder place) { return !settings.has(place); });
        const Folder winner = given.front();
        const auto loser = std::find_if(given.begin(), given.end(), [&](Folder place) {
            return layer_of(settings.origin(place), home) > layer_of(settings.origin(winner), home) &&
                   !is_within(real_path(settings[winner]), real_path(settings[place]));
        });
        if (loser == given.end()) continue;
        const std::string message = described(settings, winner) + " overrides " + described(settings, *loser) +
                                    "; give --" + winner->name + " too, or unset it";
        Finding finding = with_waivers({Severity::error, "overridden-prefix", message, {}}, settings[setting::waive]);
        if (findings.empty() || findings.back().message != finding.message) findings.push_back(std::move(finding));
    }
    return findings;
}

// These say how the other layers are read, so they are settled first.
bool is_about_reading(const GivenSetting& given) {
    return contains(Strings{"easybuild-settings", "ignore-easybuild-options", "default-robot-paths"}, given.name);
}

Settings reading_settings(const GivenSettings& ours, const Environment& environment, Errors& errors) {
    Settings settings(value_of(environment, "HOME"));
    for (const GivenSetting& given : ours) {
        if (is_about_reading(given)) errors.attempt([&] { assign_given(settings, given); });
    }
    if (settings[setting::easybuild_settings] && settings.is_default(setting::default_robot_paths)) {
        if (const Strings found = easybuild_easyconfigs(environment); !found.empty())
            settings.assign_items(setting::default_robot_paths, found, "installation of EasyBuild");
    }
    if (settings.has(setting::default_robot_paths))
        settings.assign_items(setting::robot_paths, {""}, "setting default-robot-paths");
    return settings;
}

}  // namespace

Configuration configure(const GivenSettings& command_line, Spelling spelling, const Environment& environment,
                        const Installation& installation) {
    Findings findings;
    Errors errors;
    GivenSettings outside_files = from_variables(environment, findings);
    const GivenSettings variables = outside_files;
    append(outside_files, command_line);
    GivenSettings naming_files = given_in_variables(environment, "EASYBUILD_");
    if (!reading_settings(outside_files, {}, errors)[setting::easybuild_settings]) naming_files.clear();
    append(naming_files, outside_files);
    Files files = find_files(naming_files, environment, errors);

    GivenSettings ours;
    for (const std::string& file : files.ours) append(ours, read_settings_file(file, errors));
    for (const GivenSetting& given : ours) {
        if (given.name.ends_with("configfiles"))
            errors.add(
                Error::input(given.name + " is for the command line or a variable, not for a file", given.position));
    }
    append(ours, variables);
    GivenSettings all_ours = ours;
    append(all_ours, command_line);

    Configuration result{reading_settings(all_ours, environment, errors), {}, std::move(findings), {}};
    Settings& settings = result.settings;
    EasyBuildLayers easybuild(result, installation, spelling, errors);
    if (settings[setting::easybuild_settings]) {
        result.files = files.easybuild;
        easybuild.apply_site(files.easybuild, environment, all_ours);
    }
    append(result.files, files.ours);
    const Strings python_easyblocks = settings[setting::include_easyblocks];
    const std::string python_origin = settings.origin(setting::include_easyblocks);

    std::erase_if(all_ours, is_about_reading);
    std::erase_if(ours, is_about_reading);
    for (const GivenSetting& given : spelling == Spelling::ours ? all_ours : ours)
        errors.attempt([&] { assign_given(settings, given); });
    if (spelling == Spelling::easybuild) {
        GivenSettings typed = command_line;
        std::erase_if(typed, is_about_reading);
        easybuild.apply(typed);
    }
    // A site's first plugin must not make its Python easyblocks vanish.
    if (const std::string origin = settings.origin(setting::include_easyblocks); origin != python_origin)
        settings.assign_items(setting::include_easyblocks, python_easyblocks, origin);
    append(result.findings, check_overridden_places(settings, value_of(environment, "HOME")));
    check_settings_folders(settings, environment, result.findings);
    check_search_paths(settings, result.findings);
    check_build_settings(settings, result.findings);
    append(result.findings, check_waivers(settings, installation, settings.origin(setting::waive) == "command line"));
    for (Finding& finding : result.findings) {
        // Those are passed over one by one, with --ignore-easybuild-options.
        if (finding.id != "unsupported-setting") finding = with_waivers(finding, settings[setting::waive]);
    }
    if (errors.empty()) return result;
    for (const Finding& finding : result.findings) {
        if (finding.severity == Severity::error)
            errors.add(Error::input(join({finding.message, " [", finding.id, "]"}, ""), finding.position));
    }
    errors.throw_if_any();
    return result;
}

}  // namespace blocksmith
