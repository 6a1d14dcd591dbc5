#include "cli/manual/pages.hpp"
#include "cli/manual/topics.hpp"
#include "cli/terminal/output.hpp"

#include <algorithm>

namespace blocksmith::cli {
namespace {

constexpr std::size_t widest_line = 120;
constexpr std::size_t label_width = 32;

/// Goes on after `line`, and indents further lines as far.
void print_wrapped(std::string line, std::string_view text) {
    const std::size_t width = std::min(terminal_width().value_or(widest_line), widest_line);
    const std::size_t indent = line.size();
    for (const std::string& word : split_words(text)) {
        if (line.size() > indent && line.size() + 1 + word.size() > width) {
            print_line(line);
            line.assign(indent, ' ');
        }
        line.append(line.size() > indent ? " " : "").append(word);
    }
    print_line(line);
}

void print_entry(const std::string& label, std::string_view text) {
    std::string line = "  " + label;
    if (line.size() + 2 > label_width) {
        print_line(line);
        line.clear();
    }
    line.resize(label_width, ' ');
    print_wrapped(line, text);
}

void print_heading(const std::string& heading) {
    print_line("\n" + painted(heading + ":", Tone::heading));
}

void print_options(const std::string& heading, const OptionTopics& options) {
    if (!options.empty()) print_heading(heading);
    for (const OptionTopic& option : options) print_entry(option.synopsis(), option.description());
}

void print_usage(const std::string& synopsis) {
    print_line(painted("usage:", Tone::heading) + " blocksmith " + synopsis + " [OPTION...]");
}

}  // namespace

void print_overview(const Commands& all) {
    print_wrapped("", purpose);
    print_line("");
    print_usage("COMMAND [ARGUMENT...]");
    print_heading("Commands");
    for (const CommandSpec& command : listed_commands(all)) print_entry(synopsis_of(command), command.summary);
    print_line("");
    print_wrapped("", "'blocksmith COMMAND --help' gives options and examples; 'blocksmith --version' the release.");
    print_wrapped("", std::string("Exit status: ") + exit_statuses);
}

void print_help(const CommandSpec& command) {
    print_usage(synopsis_of(command));
    for (const Paragraph& paragraph : paragraphs_of(command)) {
        print_line("");
        for (const std::string& line : paragraph.lines)
            paragraph.is_example ? print_line("  " + line) : print_wrapped("", line);
    }
    if (!command.subcommands.empty()) print_heading("Sub-commands");
    for (const SubcommandSpec& each : listed_subcommands(command))
        print_entry(join_words({each.name, each.operands}), each.summary);
    print_options("Options", options_of(command));
    for (const SettingGroup& group : setting_groups_of(command)) print_options(group.name, group.settings);
    if (std::string_view(command.settings) == "*") return;
    print_line("");
    print_wrapped("", "Every command takes every setting; 'blocksmith config --help' lists them all.");
}

}  // namespace blocksmith::cli
