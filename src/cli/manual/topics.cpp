#include "cli/manual/topics.hpp"

#include "settings/forms.hpp"

#include <algorithm>

namespace blocksmith::cli {
namespace {

std::string value_name(const SettingSpec& spec) {
    static const Dict special{{"report", "FILE"},     {"host", "NAME-OR-FILE"},  {"stop", "STEP"},
                              {"repo", "OWNER/NAME"}, {"easystack", "FILE"},     {"job-node-types", "FILE"},
                              {"git-url", "URL"},     {"github-api-url", "URL"}, {"gitlab-api-url", "URL"},
                              {"color", "WHEN"}};
    if (const Value* name = special.find(spec.name)) return name->as_text();
    switch (spec.kind) {
        case SettingSpec::Kind::flag: return "";
        case SettingSpec::Kind::count: return "N";
        case SettingSpec::Kind::path: return "PATH";
        case SettingSpec::Kind::paths: return "PATH:...";
        case SettingSpec::Kind::list: return "A,B,...";
        case SettingSpec::Kind::text:
        case SettingSpec::Kind::repeated: break;
    }
    return "TEXT";
}

}  // namespace

std::string OptionTopic::synopsis() const {
    return join_words({letter ? std::string("-") + letter + "," : "", "--" + name, value_name});
}

std::string OptionTopic::description() const {
    if (fallback.empty()) return help;
    return help + (is_flag() ? " (on, unless --disable-" + name : " (default: " + fallback) + ")";
}

OptionTopics options_of(const CommandSpec& command) {
    OptionTopics topics;
    for (const OptionSpec& option : command.options) {
        topics.push_back({.name = option.name,
                          .value_name = option.value_name ? option.value_name : "",
                          .choices = split_words(option.choices),
                          .help = option.help});
    }
    return topics;
}

std::vector<SettingGroup> setting_groups() {
    std::vector<SettingGroup> groups;
    for (const SettingSpec& spec : setting_specs()) {
        auto group = std::ranges::find(groups, spec.group, &SettingGroup::name);
        if (group == groups.end()) group = groups.insert(group, {spec.group, {}});
        const char* fallback = spec.kind == SettingSpec::Kind::flag && *spec.fallback ? "on" : spec.fallback;
        group->settings.push_back({spec.name, spec.letter, value_name(spec), choices_of(spec), spec.help, fallback});
    }
    return groups;
}

std::vector<SettingGroup> setting_groups_of(const CommandSpec& command) {
    const Strings wanted = split("json,color," + std::string(command.settings), ',');
    std::vector<SettingGroup> groups = setting_groups();
    for (SettingGroup& group : groups) {
        if (contains(wanted, "*") || contains(wanted, group.name)) continue;
        std::erase_if(group.settings, [&](const OptionTopic& setting) { return !contains(wanted, setting.name); });
    }
    std::erase_if(groups, [](const SettingGroup& group) { return group.settings.empty(); });
    return groups;
}

std::string synopsis_of(const CommandSpec& command) {
    return join_words({command.name, command.operands});
}

Commands listed_commands(Commands commands) {
    std::erase_if(commands, [](const CommandSpec& command) { return !command.is_listed(); });
    return commands;
}

std::vector<SubcommandSpec> listed_subcommands(const CommandSpec& command) {
    std::vector<SubcommandSpec> subcommands = command.subcommands;
    std::erase_if(subcommands, [](const SubcommandSpec& each) { return *each.summary == 0; });
    return subcommands;
}

std::vector<Paragraph> paragraphs_of(const CommandSpec& command) {
    std::vector<Paragraph> paragraphs{{false, {std::string(command.summary) + "."}}};
    bool goes_on = false;
    for (const std::string& line : split(command.details, '\n')) {
        const bool is_example = line.starts_with("  ");
        const std::string text(trim(line));
        if (!text.empty() && (!goes_on || paragraphs.back().is_example != is_example)) {
            paragraphs.push_back({is_example, {text}});
        } else if (is_example) {
            paragraphs.back().lines.push_back(text);
        } else if (!text.empty()) {
            paragraphs.back().lines.back().append(" ").append(text);
        }
        goes_on = !text.empty();
    }
    return paragraphs;
}

}  // namespace blocksmith::cli
