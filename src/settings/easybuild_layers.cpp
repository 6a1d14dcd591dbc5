#include "settings/easybuild_layers.hpp"

#include "settings/easybuild_files.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

#include <pwd.h>
#include <unistd.h>

#include <algorithm>

namespace blocksmith {
namespace {

using OptionKind = EasyBuildOption::Kind;

Dict file_constants(const Settings& settings, const Environment& environment) {
    const passwd* user = getpwuid(geteuid());
    const std::string home = value_of(environment, "HOME");
    return {{"DEFAULT_ROBOT_PATHS", join(settings[setting::default_robot_paths], ":")},
            {"DEFAULT_REPOSITORYPATH", home + "/.local/easybuild/ebfiles_repo"},
            {"HOME", home},
            {"USER", user ? user->pw_name : value_of(environment, "USER")}};
}

bool has_setting(std::span<const GivenSetting> given, const std::string& name) {
    return std::ranges::count(given, name, &GivenSetting::name) > 0;
}

}  // namespace

const EasyBuildOptions& EasyBuildLayers::options() {
    if (!options_) options_.emplace(installation_);
    return *options_;
}

// For EasyBuild, a flag's variable is the option or nothing: EASYBUILD_RPATH=0 turns nothing off.
void EasyBuildLayers::add_variables(const Environment& environment, GivenSettings& given, GivenSettings& passed_over) {
    GivenSettings variables = given_in_variables(environment, "EASYBUILD_");
    const auto is_negated = [&](const GivenSetting& each) { return each.name.starts_with("disable-"); };
    std::stable_partition(variables.begin(), variables.end(), std::not_fn(is_negated));
    for (GivenSetting& variable : variables) {
        const EasyBuildOption* option = options().find(variable.name);
        if (!option || option->takes == EasyBuildOption::Takes::nothing) {
            if (contains(Strings{"0", "no", "false"}, to_lower(variable.value.as_text()))) {
                if (option) passed_over.push_back(variable);
                continue;
            }
            variable.value = "true";
        }
        given.push_back(std::move(variable));
    }
}

void EasyBuildLayers::apply_site(const Strings& files, const Environment& environment, const GivenSettings& stronger) {
    Settings& settings = configuration_.settings;
    const auto is_left_out = [&](const std::string& name) {
        const bool adds_up = name == "robot" || name == "include-easyblocks";
        return contains(settings[setting::ignore_easybuild_options], name) || (!adds_up && has_setting(stronger, name));
    };
    GivenSettings given, variables, passed_over;
    add_variables(environment, variables, passed_over);
    const auto counts = [&](const std::string& name) {
        const EasyBuildOption* option = options().find(name);
        if (!option && name.starts_with("disable-")) option = options().find(name.substr(name.find('-') + 1));
        return option && option->kind != OptionKind::cosmetic && option->kind != OptionKind::detail &&
               !is_left_out(option->name) && !has_setting(variables, option->name);
    };
    GivenSettings written;
    if (!files.empty()) {
        written = read_easybuild_files(files, file_constants(settings, environment), counts, configuration_.findings,
                                       errors_);
    }
    append(written, variables);
    for (const GivenSetting& each : written) errors_.attempt([&] { given.push_back(options().normalized(each)); });
    std::erase_if(given, [&](const GivenSetting& each) { return is_left_out(each.name); });
    apply(given);
    for (const GivenSetting& variable : passed_over) {
        const SettingSpec* spec = find_setting(variable.name);
        if (!spec || !settings.has(*spec) || is_left_out(variable.name)) continue;
        configuration_.findings.push_back({Severity::error, "ignored-setting",
                                           variable.name + " stays on: as in EasyBuild, the " + variable.origin +
                                               " cannot turn it off, but EASYBUILD_DISABLE_" +
                                               replace_all(to_upper(variable.name), "-", "_") + "=1 does"});
    }
}

void EasyBuildLayers::apply(const GivenSettings& given) {
    const Strings ignored = configuration_.settings[setting::ignore_easybuild_options];
    for (auto each = given.begin(); each != given.end(); ++each) {
        const SettingSpec* spec = find_setting(each->name);
        const bool adds_up = spec && (spec->kind == SettingSpec::Kind::repeated || each->name == "robot");
        if (!adds_up && has_setting({each + 1, given.end()}, each->name)) continue;
        const EasyBuildOption* option = options().find(each->name);
        if (option && call_ == Spelling::easybuild &&
            (option->kind == OptionKind::action || option->kind == OptionKind::detail)) {
            configuration_.eb_options.set(each->name, each->value);
            if (each->value == "false" && option->takes != EasyBuildOption::Takes::value)
                configuration_.eb_options.erase(each->name);
            continue;
        }
        Findings findings;
        errors_.attempt([&] { findings = options().apply(configuration_.settings, *each); });
        if (!contains(ignored, each->name)) append(configuration_.findings, std::move(findings));
    }
}

}  // namespace blocksmith
