#include "cli/parsing/arguments.hpp"

#include "settings/easybuild_options.hpp"
#include "settings/forms.hpp"

#include <algorithm>

namespace blocksmith::cli {
namespace {

/// A name that was cut short is far from the whole one by edits, so it is looked for first.
std::string nearest(const std::string& word, const Strings& names) {
    constexpr std::size_t shortest_start = 3;
    const bool is_telling = word.size() >= word.find_first_not_of('-') + shortest_start;
    const auto length = [](const std::string& name) { return std::pair(std::ranges::count(name, '-'), name.size()); };
    std::string shortest;
    for (const std::string& name : names) {
        if (is_telling && name.starts_with(word) && (shortest.empty() || length(name) < length(shortest)))
            shortest = name;
    }
    return did_you_mean(shortest.empty() ? word : shortest, names);
}

/// Without their dashes, which would make all of them look alike.
Strings option_names(const CommandSpec& command) {
    Strings names{"help"};
    for (const OptionSpec& option : command.options) names.emplace_back(option.name);
    for (const SettingSpec& spec : setting_specs()) {
        names.emplace_back(spec.name);
        if (spec.kind == SettingSpec::Kind::flag) names.push_back("disable-" + names.back());
    }
    return names;
}

std::string option_hint(const std::string& name, const CommandSpec& command, const Commands& commands,
                        const Installation& installation) {
    const EasyBuildOptions of_easybuild(installation);
    const EasyBuildOption* known = of_easybuild.find(name);
    if (known && known->kind == EasyBuildOption::Kind::lacking)
        return "it is EasyBuild's, and not supported: " + known->why;
    const Strings names = option_names(command);
    if (!contains(names, name)) {
        if (known) return "it is EasyBuild's, which 'blocksmith eb' takes";
        for (const CommandSpec& other : commands) {
            if (std::ranges::count(other.options, name, &OptionSpec::name) > 0)
                return std::string("it is an option of 'blocksmith ") + other.name + "'";
        }
    }
    const std::string hint = replace_all(nearest(name, names), "mean '", "mean '--");
    return hint.empty() ? "'blocksmith " + std::string(command.name) + " --help' lists the options" : hint;
}

}  // namespace

Error unknown_command(const std::string& name, const Commands& commands) {
    Strings names{"help"};
    for (const CommandSpec& command : commands) {
        if (command.is_listed()) names.emplace_back(command.name);
    }
    const bool is_option = name.starts_with('-');
    if (is_option || name == "version") names = {"--help", "--version"};
    const std::string hint = nearest(name, names);
    return Error::input(is_option && hint.empty() ? "options follow the command, but " + name + " comes first"
                                                  : "unknown command '" + name + "'")
        .with_suggestion(hint.empty() ? "'blocksmith --help' lists the commands" : hint);
}

Error unknown_option(const std::string& option, const CommandSpec& command, const Commands& commands,
                     const Installation& installation) {
    const std::string name = option.substr(option.starts_with("--") ? 2 : 1);
    return Error::input("unknown option " + option).with_suggestion(option_hint(name, command, commands, installation));
}

Error unknown_choice(const std::string& subject, const std::string& word, const Strings& choices) {
    return Error::input(subject + " takes " + alternatives_text(choices) + ", not '" + word + "'")
        .with_suggestion(nearest(word, choices));
}

}  // namespace blocksmith::cli
