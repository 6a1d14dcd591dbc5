#include "cli/manual/pages.hpp"
#include "cli/manual/topics.hpp"
#include "recipe/keys.hpp"
#include "recipe/parameters.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::cli {
namespace {

/// Unlike a report's text, this is read in an editor too, so only what could start markup is escaped.
std::string prose(std::string_view text) {
    std::string escaped;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const char letter = text[index];
        const bool is_in_word = index > 0 && index + 1 < text.size() &&
                                std::isalnum(static_cast<unsigned char>(text[index - 1])) != 0 &&
                                std::isalnum(static_cast<unsigned char>(text[index + 1])) != 0;
        if (contains("\\`*<[]|&$~", std::string_view(&letter, 1)) || (letter == '_' && !is_in_word)) escaped += '\\';
        escaped += letter == '\n' ? ' ' : letter;
    }
    return escaped;
}

/// For a table's cell.
std::string code(const std::string& text) {
    if (text.empty()) return "";
    std::string ticks = "`";
    while (contains(text, ticks)) ticks += '`';
    return fmt::format("{0}{1}{2}{1}{0}", ticks, ticks.size() > 1 ? " " : "", replace_all(text, "|", "\\|"));
}

std::string link(const std::string& heading) {
    std::string anchor = replace_all(to_lower(heading), " ", "-");
    std::erase_if(anchor, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '_'; });
    return fmt::format("[{}](#{})", prose(heading), anchor);
}

std::string table(const Strings& headings, const std::vector<Strings>& rows) {
    if (rows.empty()) return "";
    std::string text =
        fmt::format("\n| {} |\n|{}|\n", join(headings, " | "), join(Strings(headings.size(), "---"), "|"));
    for (const Strings& row : rows) text += fmt::format("| {} |\n", join(row, " | "));
    return text;
}

std::string start_of_page(const char* title, const std::string& introduction) {
    return fmt::format("<!-- Written by `blocksmith generate reference`: edit the program's tables. -->\n# {}\n\n{}\n",
                       title, introduction);
}

std::string command_reference(const CommandSpec& command) {
    std::string text = fmt::format("\n## {}\n\n`blocksmith {}`\n", command.name, synopsis_of(command));
    for (const Paragraph& paragraph : paragraphs_of(command)) {
        const std::string lines = join(paragraph.lines, "\n");
        // The mark has the manual's tests check the examples' commands and options.
        text += paragraph.is_example ? fmt::format("\n```sh needs=files\n{}\n```\n", lines)
                                     : fmt::format("\n{}\n", prose(lines));
    }
    std::vector<Strings> subcommands, options;
    for (const SubcommandSpec& each : listed_subcommands(command))
        subcommands.push_back({code(join_words({each.name, each.operands})), prose(each.summary)});
    for (const OptionTopic& option : options_of(command))
        options.push_back({code(option.synopsis()), prose(option.help)});
    return text + table({"Sub-command", "Does"}, subcommands) + table({"Option", "Meaning"}, options);
}

std::string commands_page(const Commands& all) {
    std::vector<Strings> rows;
    std::string sections;
    for (const CommandSpec& command : listed_commands(all)) {
        rows.push_back({link(command.name), prose(command.summary)});
        sections += command_reference(command);
    }
    return start_of_page("Commands", fmt::format("Options follow the command. Every command also takes `--help` and "
                                                 "the [settings](settings.md).\nExit status: {}",
                                                 exit_statuses)) +
           table({"Command", "Does"}, rows) + sections;
}

std::string settings_page() {
    std::string text =
        start_of_page("Settings",
                      "Every command takes each setting. `--robot-paths` is `robot-paths` in a settings file, and\n"
                      "`BLOCKSMITH_ROBOT_PATHS` as a variable. A flag is turned off with `--disable-NAME`.\n"
                      "[`blocksmith config`](commands.md#config) shows each value and where it came from.");
    for (const SettingGroup& group : setting_groups()) {
        std::vector<Strings> rows;
        for (const OptionTopic& each : group.settings)
            rows.push_back(
                {code(each.synopsis()), each.is_flag() ? each.fallback : code(each.fallback), prose(each.help)});
        text += fmt::format("\n## {}\n{}", group.name, table({"Setting", "Default", "Meaning"}, rows));
    }
    return text;
}

std::string type_text(std::string_view type) {
    return replace_all(type, "|", ", ");
}

std::string default_text(const Value& value) {
    return value.truthy() || value.is_bool() ? code(to_json(value)) : "";
}

std::string parameters_page() {
    std::vector<Strings> rows;
    for (const recipe::Parameter& each : recipe::core_parameters()) {
        Strings names{code(std::string(each.name))};
        for (const std::string& other : recipe::other_names(each.name)) names.push_back(code(other));
        rows.push_back({join(names, ", "), type_text(each.type), default_text(each.default_value), prose(each.help)});
    }
    return start_of_page("Recipe parameters",
                         "Every recipe may set these, under any of their names; [easyblocks](easyblocks.md) add their "
                         "own. The type `texts` is a\nlist of texts. `blocksmith check` names the few that Blocksmith "
                         "reads but does not act on.") +
           table({"Parameter", "Type", "Default", "Meaning"}, rows);
}

std::string easyblock_section(const plugins::Block& block) {
    std::string text = fmt::format("\n## {}\n\n{}.\n", prose(block.label()), prose(block.summary));
    Strings facts;
    if (block.generic) facts.emplace_back("Generic.");
    if (!block.extends.empty()) facts.push_back("Extends " + prose(join(block.extends, ", ")) + ".");
    if (!block.decisions.empty()) facts.push_back("Decides " + prose(join(block.decisions, ", ")) + ".");
    if (!facts.empty()) text += join(facts, " ") + "\n";
    std::vector<Strings> rows;
    for (const ParameterDeclaration& each : block.parameters)
        rows.push_back({code(each.name), type_text(each.type), each.required ? "required" : default_text(each.default_),
                        prose(each.help)});
    return text + table({"Parameter", "Type", "Default", "Meaning"}, rows);
}

std::string easyblocks_page(const plugins::Catalog& easyblocks) {
    std::vector<const plugins::Block*> blocks;
    for (const plugins::Block& block : easyblocks.blocks()) blocks.push_back(&block);
    std::ranges::sort(blocks, {}, [](const auto* block) { return to_lower(block->label()); });
    std::string text = start_of_page(
        "Easyblocks",
        "An easyblock takes its own parameters, those of the easyblocks that it extends, and the [core ones]"
        "(parameters.md).\nA generic one builds the recipes that name it; the others also build the software of "
        "their name.");
    for (const plugins::Block* block : blocks) text += easyblock_section(*block);
    return text;
}

}  // namespace

Dict reference_pages(const Commands& all, const plugins::Catalog& easyblocks) {
    return {{"commands.md", commands_page(all)},
            {"settings.md", settings_page()},
            {"parameters.md", parameters_page()},
            {"easyblocks.md", easyblocks_page(easyblocks)}};
}

}  // namespace blocksmith::cli
