#include "cli/help.hpp"

#include "cli/output.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::cli {
namespace {

const char* value_name(SettingSpec::Kind kind) {
    switch (kind) {
        case SettingSpec::Kind::flag: return "";
        case SettingSpec::Kind::count: return " N";
        case SettingSpec::Kind::path: return " PATH";
        case SettingSpec::Kind::paths: return " PATH:...";
        case SettingSpec::Kind::list: return " A,B,...";
        case SettingSpec::Kind::text:
        case SettingSpec::Kind::repeated: break;
    }
    return " TEXT";
}

Strings describe_setting(const SettingSpec& spec) {
    std::string help = spec.help;
    if (spec.kind == SettingSpec::Kind::flag && *spec.fallback) {
        help += " (on, unless --disable-" + std::string(spec.name) + ")";
    } else if (*spec.fallback) {
        help += " (default: " + std::string(spec.fallback) + ")";
    }
    const std::string letter = spec.letter ? std::string("-") + spec.letter + ", " : "";
    return {letter + "--" + spec.name + value_name(spec.kind), help};
}

void print_settings() {
    Strings groups;
    for (const SettingSpec& spec : setting_specs()) {
        if (!contains(groups, spec.group)) groups.emplace_back(spec.group);
    }
    for (const std::string& group : groups) {
        std::vector<Strings> rows;
        for (const SettingSpec& spec : setting_specs()) {
            if (spec.group == group) rows.push_back(describe_setting(spec));
        }
        print_line("\n" + group + ":");
        print_table(rows, "  ");
    }
}

}  // namespace

void print_overview(const std::vector<CommandSpec>& commands) {
    print_line(
        "Blocksmith builds scientific software from source and publishes it as Lmod modules.\n\n"
        "usage: blocksmith COMMAND [ARGUMENT...] [OPTION...]\n");
    std::vector<Strings> rows;
    for (const CommandSpec& command : commands) {
        if (*command.summary) rows.push_back({join_words({command.name, command.operands}), command.summary});
    }
    print_table(rows, "  ");
    print_line(
        "\n'blocksmith COMMAND --help' lists the options.\n"
        "Exit status: 0 done; 1 a build, test or check failed; 2 the call or an input file is wrong.");
}

void print_help(const CommandSpec& command) {
    print_line(join_words({"usage: blocksmith", command.name, command.operands, "[OPTION...]"}) + "\n\n" +
               command.summary + ".");
    if (*command.details) print_line("\n" + std::string(trim(command.details)));
    std::vector<Strings> rows;
    for (const OptionSpec& option : command.options) {
        rows.push_back(
            {join_words({"--" + std::string(option.name), option.value_name ? option.value_name : ""}), option.help});
    }
    if (!rows.empty()) print_line("\nOptions:");
    print_table(rows, "  ");
    print_settings();
}

}  // namespace blocksmith::cli
