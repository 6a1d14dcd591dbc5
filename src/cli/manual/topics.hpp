#pragma once

#include "cli/parsing/command.hpp"

// What --help, the man page, the reference and the completion scripts all say, before any of them formats it.

namespace blocksmith::cli {

constexpr const char* purpose = "Blocksmith builds scientific software from source and publishes it as Lmod modules.";
constexpr const char* exit_statuses = "0 done; 1 a build, test or check failed; 2 the call or an input file is wrong.";

/// A command's own option, or a setting.
struct OptionTopic {
    std::string name;
    char letter = 0;
    std::string value_name;  ///< empty for a flag
    Strings choices;
    std::string help;
    std::string fallback;  ///< "on" for a flag that is

    bool is_flag() const { return value_name.empty(); }
    /// "-s, --stop STEP"
    std::string synopsis() const;
    /// The help, with the default.
    std::string description() const;
};
using OptionTopics = std::vector<OptionTopic>;

struct SettingGroup {
    std::string name;
    OptionTopics settings;
};

OptionTopics options_of(const CommandSpec& command);
std::vector<SettingGroup> setting_groups();
/// Only the settings that matter to this command.
std::vector<SettingGroup> setting_groups_of(const CommandSpec& command);

/// "install RECIPE..."
std::string synopsis_of(const CommandSpec& command);
Commands listed_commands(Commands commands);
std::vector<SubcommandSpec> listed_subcommands(const CommandSpec& command);

/// Prose on one line, or examples, which stay as they are.
struct Paragraph {
    bool is_example;
    Strings lines;
};
/// The summary, then the details.
std::vector<Paragraph> paragraphs_of(const CommandSpec& command);

}  // namespace blocksmith::cli
