#include "cli/parsing/arguments.hpp"

#include "cli/parsing/configuring.hpp"
#include "workflow/recipes/stack.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

namespace blocksmith::cli {
namespace {

CLI::Option* add_valued(CLI::App& app, const std::string& names) {
    return app.add_option(names)->expected(1)->take_all();
}

CLI::Option* add_setting(CLI::App& app, const SettingSpec& spec) {
    const std::string names = "--" + spec.name + (spec.letter ? std::string(",-") + spec.letter : "");
    if (spec.kind != SettingSpec::Kind::flag) return add_valued(app, names);
    return app.add_flag(names + ",!--disable-" + spec.name)->take_all();
}

// It takes the arguments in reverse, and would give `--name=` the next one for its value.
Strings for_cli11(const Strings& arguments) {
    Strings words;
    for (const std::string& each : arguments) {
        const bool is_empty = each.starts_with("--") && each.find('=') == each.size() - 1;
        const SettingSpec* spec = is_empty ? find_setting(each.substr(2, each.size() - 3)) : nullptr;
        const bool needs_value = spec && spec->kind != SettingSpec::Kind::flag;
        words.push_back(needs_value ? each.substr(0, each.size() - 1) : each);
        if (needs_value) words.emplace_back();
    }
    std::ranges::reverse(words);
    return words;
}

void check_count(const std::string& name, std::string_view form, const Strings& operands, bool brings_recipes) {
    const Strings words = split_words(form);
    const auto needed = std::ranges::count_if(words, [](const auto& word) { return word[0] != '['; });
    if (std::ssize(operands) < needed && !(brings_recipes && form.starts_with("RECIPE"))) {
        throw Error::input(name + " needs " + std::string(form))
            .with_suggestion("'blocksmith " + split_words(name).front() + " --help' has examples");
    }
    if (operands.size() > words.size() && !contains(form, "..."))
        throw Error::input("unexpected argument '" + operands[words.size()] + "'");
}

void check_operands(const CommandSpec& command, const Invocation& invocation) {
    const Strings& operands = invocation.operands;
    if (names_stack(invocation) && contains(command.operands, "RECIPE") &&
        !contains(Strings{"install", "plan", "check"}, command.name))
        throw Error::input(std::string(command.name) + " takes no stack file; install, plan and check do");
    if (command.subcommands.empty() || operands.empty()) {
        const bool brings_recipes =
            invocation.settings.has_any(Trait::from_forge) || invocation.settings.has(setting::easystack);
        return check_count(command.name, command.operands, operands, brings_recipes);
    }
    Strings names;
    for (const SubcommandSpec& each : command.subcommands) {
        if (each.name == operands.front()) {
            return check_count(join_words({command.name, each.name}), each.operands,
                               {operands.begin() + 1, operands.end()}, false);
        }
        if (*each.summary) names.emplace_back(each.name);
    }
    throw unknown_choice(command.name, operands.front(), names);
}

}  // namespace

void parse_arguments(const CommandSpec& command, const Strings& arguments, Invocation& invocation, Options& options) {
    if (command.setup == Setup::nothing) {
        invocation.operands = arguments;
        return;
    }
    CLI::App app;
    app.set_help_flag();
    app.allow_extras();
    std::vector<const CLI::Option*> own_options;
    std::vector<std::pair<std::string, const CLI::Option*>> settings;
    for (const OptionSpec& option : command.options) {
        const std::string name = "--" + std::string(option.name);
        own_options.push_back(option.value_name ? add_valued(app, name) : app.add_flag(name)->disable_flag_override());
    }
    for (const SettingSpec& spec : setting_specs()) {
        // CLI11 compares each new option with all the others, which for every setting would double our start-up.
        const auto mentions = [&](const std::string& argument) { return contains(argument, spec.name); };
        if (spec.letter != 0 || std::ranges::any_of(arguments, mentions))
            settings.emplace_back(spec.name, add_setting(app, spec));
    }

    try {
        app.parse(for_cli11(arguments));
    } catch (const CLI::ParseError& error) {
        // CLI11 says "--prefix: 1 required  missing".
        const std::string message = error.what();
        const bool lacks_value = message.starts_with("--") && contains(message, " required ");
        throw Error::input(lacks_value ? message.substr(0, message.find(':')) + " needs a value" : message);
    }
    invocation.operands = app.remaining();
    std::erase(invocation.operands, "--");

    for (std::size_t index = 0; index < own_options.size(); ++index) {
        const Strings& given = own_options[index]->results();
        const OptionSpec& option = command.options[index];
        if (given.empty()) continue;
        if (const Strings choices = split_words(option.choices); !choices.empty() && !contains(choices, given.back()))
            throw unknown_choice("--" + std::string(option.name), given.back(), choices);
        options.typed[option.name] =
            option.value_name && ends_with(option.value_name, "...") ? given : Strings{given.back()};
    }
    GivenSettings typed;
    for (const auto& [name, option] : settings) {
        options.typed[name] = option->results();
        for (const std::string& text : option->results()) typed.push_back({name, text, "command line", {}});
    }
    for (const std::string& word : invocation.operands) {
        if (word.size() > 1 && word[0] == '-')
            throw unknown_option(word.substr(0, word.find('=')), command, *options.commands, invocation.installation);
    }
    if (command.setup == Setup::typed_settings) {
        for (const GivenSetting& given : typed) assign_given(invocation.settings, given);
    } else {
        adopt(configure(typed, Spelling::ours, invocation.environment, invocation.installation), invocation, options,
              command.setup == Setup::shown_settings);
    }
    check_operands(command, invocation);
}

}  // namespace blocksmith::cli
