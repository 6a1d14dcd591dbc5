#include "cli/manual/pages.hpp"
#include "cli/manual/topics.hpp"
#include "cli/templates/filling.hpp"

#include <fmt/core.h>

#include <utility>

namespace blocksmith::cli {
namespace {

/// One line that is no request, and whose dashes and quotes can be pasted into a shell.
std::string roff(std::string_view text) {
    static const Dict special{{"\\", "\\e"},  {"-", "\\-"},   {"'", "\\(aq"}, {"\"", "\\(dq"},
                              {"`", "\\(ga"}, {"~", "\\(ti"}, {"^", "\\(ha"}, {"\n", " "}};
    std::string line = text.starts_with('.') ? "\\&" : "";
    for (const char letter : text) line += special[std::string(1, letter)].text_or(std::string(1, letter));
    return line;
}

std::string entry(const std::string& label, std::string_view text) {
    return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(label), roff(text));
}

std::string entries(const OptionTopics& options) {
    std::string text;
    // A list without spaces may be wider than the page.
    for (const OptionTopic& option : options)
        text += replace_all(entry(option.synopsis(), option.description()), ",", ",\\:");
    return text;
}

std::string command_section(const CommandSpec& command) {
    std::string text = fmt::format(".SS \"{}\"\n", roff(synopsis_of(command)));
    const char* gap = "";
    for (const Paragraph& paragraph : paragraphs_of(command)) {
        text += std::exchange(gap, ".PP\n");
        if (paragraph.is_example) text += ".RS 4\n";
        for (const std::string& line : paragraph.lines) text += roff(line) + (paragraph.is_example ? "\n.br\n" : "\n");
        if (paragraph.is_example) text += ".RE\n";
    }
    for (const SubcommandSpec& each : listed_subcommands(command))
        text += entry(join_words({command.name, each.name, each.operands}), each.summary);
    return text + entries(options_of(command));
}

}  // namespace

std::string man_page(const Commands& all, const Installation& installation) {
    std::string commands, settings;
    for (const CommandSpec& command : listed_commands(all)) commands += command_section(command);
    for (const SettingGroup& group : setting_groups())
        settings += fmt::format(".SS \"{}\"\n{}", roff(group.name), entries(group.settings));
    return filled_template(installation, "blocksmith.1",
                           {{"VERSION", Installation::version()},
                            {"PURPOSE", roff(purpose)},
                            {"STATUSES", roff(exit_statuses)},
                            {"COMMANDS", trim(commands)},
                            {"SETTINGS", trim(settings)}});
}

}  // namespace blocksmith::cli
