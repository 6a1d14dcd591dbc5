#include "settings/easybuild_options.hpp"

#include "document/field.hpp"
#include "document/toml.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith {
namespace {

using OptionKind = EasyBuildOption::Kind;
using Takes = EasyBuildOption::Takes;

EasyBuildOption read_option(const Field& row, OptionKind kind) {
    row.allow_keys({"takes", "letter", "as", "values", "alone", "separator", "why", "anyway"});
    const std::string takes = row.text_or("takes");
    EasyBuildOption option{.name = row.key(),
                           .kind = find_setting(row.key()) ? OptionKind::ours : kind,
                           .takes = takes.empty()      ? Takes::nothing
                                    : takes == "value" ? Takes::value
                                                       : Takes::optional,
                           .letter = row.text_or("letter")[0],
                           .settings = row.texts_at("as"),
                           .alone = row.text_or("alone"),
                           .separator = row.text_or("separator"),
                           .why = row.text_or("why")};
    if (find_setting(option.name)) option.settings = {option.name};
    if (const auto values = row.find("values")) option.values = to_value(values->node()).as_dict();
    if (const auto anyway = row.find("anyway")) {
        const Value values = to_value(anyway->node());
        for (const Value& value : values.is_list() ? values.items() : List{values})
            option.anyway.push_back(value.is_text() ? value.as_text() : to_json(value));
    } else if (option.takes == Takes::nothing) {
        option.anyway = {"false"};
    }
    return option;
}

bool is_done_anyway(const EasyBuildOption& option, const std::string& text) {
    return contains(option.anyway, text) || (option.takes == Takes::value && text.empty()) ||
           (option.takes == Takes::optional && text == "false");
}

Finding finding_about(const GivenSetting& given, Severity severity, const char* id, const std::string& verdict,
                      const std::string& why) {
    // The value is left out, since it may be a secret.
    const std::string name = given.origin == "command line" ? "--" + given.name : given.name;
    return {
        severity, id,
        "EasyBuild's option '" + name + "'" + origin_remark(given) + " " + verdict + (why.empty() ? "" : ": " + why),
        given.position};
}

void assign_ours(Settings& settings, const EasyBuildOption& option, GivenSetting given) {
    std::string text = given.value.as_text();
    if (!option.alone.empty() && parse_flag(text).has_value()) text = text == "false" ? "" : option.alone;
    if (!option.separator.empty()) text = replace_all(text, option.separator, ",");
    if (!option.values.empty() && !parse_flag(text).has_value()) {
        if (!option.values.contains(text)) {
            throw Error::input("--" + option.name + " must be one of " + join(option.values.keys(), ", ") + ", not '" +
                                   text + "'" + origin_remark(given),
                               given.position);
        }
        text = option.values[text].as_text();
    }
    for (const std::string& name : option.settings) {
        const SettingSpec& spec = setting_named(name);
        const SettingSpec::Kind kind = spec.kind;
        // --disable-force must not undo --rebuild.
        if (name != option.name && text == "false") continue;
        const bool is_unset = text.empty() || contains(option.anyway, text);
        if (is_unset && (kind == SettingSpec::Kind::path || kind == SettingSpec::Kind::count)) {
            settings.reset(spec);
            continue;
        }
        given.name = name;
        given.value = text.empty() && kind == SettingSpec::Kind::flag ? "true" : text;
        assign_given(settings, given);
    }
}

}  // namespace

EasyBuildOptions::EasyBuildOptions(const Installation& installation) {
    const Document document = read_toml(installation.data("configs/easybuild_options.toml"));
    for (const auto& [table, kind] : {std::pair{"ours", OptionKind::ours},
                                      {"actions", OptionKind::action},
                                      {"details", OptionKind::detail},
                                      {"cosmetic", OptionKind::cosmetic},
                                      {"lacking", OptionKind::lacking}}) {
        for (const Field& row : Field(document).require(table).entries()) options_.push_back(read_option(row, kind));
    }
    for (const SettingSpec& spec : setting_specs()) {
        if (find(spec.name)) continue;
        options_.push_back({.name = spec.name,
                            .takes = spec.kind == SettingSpec::Kind::flag ? Takes::nothing : Takes::value,
                            .settings = {spec.name}});
    }
}

Strings EasyBuildOptions::names() const {
    Strings names;
    for (const EasyBuildOption& option : options_) names.push_back(option.name);
    return names;
}

const EasyBuildOption* EasyBuildOptions::find(std::string_view name) const {
    const auto found = std::find_if(options_.begin(), options_.end(), [&](const EasyBuildOption& option) {
        return name.size() == 1 ? option.letter == name[0] : option.name == name;
    });
    return found == options_.end() ? nullptr : &*found;
}

GivenSetting EasyBuildOptions::normalized(GivenSetting given) const {
    const EasyBuildOption* option = find(given.name);
    const bool is_negated = !option && given.name.starts_with("disable-");
    if (!option && (is_negated || given.name.starts_with("enable-"))) {
        option = find(given.name.substr(given.name.find('-') + 1));
        if (option && option->takes == Takes::value) option = nullptr;
    }
    if (!option) return given;
    const std::string text = given.value.as_text();
    const std::optional<bool> flag = text.empty() && !is_negated ? std::nullopt : parse_flag(text.empty() ? "1" : text);
    if (option->takes != Takes::value && flag) {
        given.value = *flag != is_negated ? "true" : "false";
    } else if (option->takes == Takes::nothing || is_negated) {
        throw Error::input("--" + given.name + " must be true or false, not '" + text + "'" + origin_remark(given),
                           given.position);
    }
    given.name = option->name;
    return given;
}

Findings EasyBuildOptions::apply(Settings& settings, const GivenSetting& as_given) const {
    const GivenSetting given = normalized(as_given);
    const EasyBuildOption* option = find(given.name);
    if (!option) {
        const std::string hint = nearest_spelling(given, names());
        return {{Severity::error, "unknown-setting",
                 "neither EasyBuild nor Blocksmith has an option '" + given.name + "'" + origin_remark(given) +
                     (hint.empty() ? "" : "; " + hint),
                 given.position}};
    }
    const std::string& text = given.value.as_text();
    if (option->kind == OptionKind::ours) {
        assign_ours(settings, *option, given);
        return {};
    }
    if (option->kind == OptionKind::detail || is_done_anyway(*option, text)) return {};
    if (option->kind == OptionKind::cosmetic)
        return {finding_about(given, Severity::note, "ignored-setting", "has no effect", option->why)};
    if (option->kind == OptionKind::action)
        return {finding_about(given, Severity::error, "unsupported-setting", "is for a whole call of `eb`", "")};
    return {finding_about(given, Severity::error, "unsupported-setting", "is not supported", option->why)};
}

Findings assign_easybuild_option(Settings& settings, const Installation& installation, const std::string& name,
                                 const std::string& text, const std::string& origin, const Position& position) {
    const EasyBuildOptions options(installation);
    const GivenSetting given = options.normalized({name, text, origin, position});
    const EasyBuildOption* option = options.find(given.name);
    const bool is_ours = option && option->kind == OptionKind::ours;
    if (!is_ours && contains(settings[setting::ignore_easybuild_options], given.name)) return {};
    if (option && option->kind == OptionKind::detail)
        return {
            finding_about(given, Severity::note, "ignored-setting", "has no effect", "it is for a whole call of `eb`")};
    Findings findings = options.apply(settings, given);
    if (has_error(findings)) throw Error::input(findings.front().message, position);
    return findings;
}

}  // namespace blocksmith
