#include "cli/arguments.hpp"

#include "cli/changes.hpp"
#include "cli/configuring.hpp"
#include "cli/stack.hpp"
#include "settings/easybuild_options.hpp"

#include <blocksmith/text.hpp>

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
    const std::string name = spec.name;
    const std::string names = "--" + name + (spec.letter ? std::string(",-") + spec.letter : "");
    if (spec.kind != SettingSpec::Kind::flag) return add_valued(app, names);
    return app.add_flag(names + ",!--disable-" + name)->take_all();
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
    std::reverse(words.begin(), words.end());
    return words;
}

void refuse_unknown_options(const Invocation& invocation, const Strings& option_names) {
    for (const std::string& operand : invocation.operands) {
        if (operand.size() < 2 || operand[0] != '-') continue;
        const std::string option = operand.substr(0, operand.find('='));
        std::string hint = did_you_mean(option, option_names);
        const EasyBuildOptions of_easybuild(invocation.installation);
        if (const EasyBuildOption* known = of_easybuild.find(option.substr(option[1] == '-' ? 2 : 1))) {
            if (known->kind == EasyBuildOption::Kind::lacking)
                hint = "it is EasyBuild's, and not supported: " + known->why;
            if (hint.empty()) hint = "it is EasyBuild's, which 'blocksmith eb' takes";
        }
        throw Error::input("unknown option " + option).with_suggestion(hint);
    }
}

void check_operands(const CommandSpec& command, const Strings& operands, bool has_change) {
    const std::string_view form = command.operands;
    const Strings words = split_words(form);
    const auto needed = std::count_if(words.begin(), words.end(), [](const auto& word) { return word[0] != '['; });
    // A change brings its own recipes.
    if (std::ssize(operands) < needed && !(has_change && form.starts_with("RECIPE")))
        throw Error::input(std::string(command.name) + " needs " + command.operands);
    if (operands.size() > words.size() && !contains(form, "...")) {
        throw Error::input("unexpected argument '" + operands[words.size()] + "'");
    }
}

}  // namespace

void parse_arguments(const CommandSpec& command, const Strings& arguments, Invocation& invocation) {
    // It has a syntax of its own.
    if (std::string_view(command.name) == "eb") {
        invocation.operands = arguments;
        return;
    }
    CLI::App app;
    app.set_help_flag();
    app.allow_extras();
    Strings option_names;
    std::vector<const CLI::Option*> own_options, settings;
    for (const OptionSpec& option : command.options) {
        const std::string& name = option_names.emplace_back("--" + std::string(option.name));
        own_options.push_back(option.value_name ? add_valued(app, name) : app.add_flag(name)->disable_flag_override());
    }
    for (const SettingSpec& spec : setting_specs()) {
        option_names.push_back("--" + std::string(spec.name));
        // CLI11 compares each new option with all the others, which for every setting would double our start-up.
        const auto mentions = [&](const std::string& argument) { return contains(argument, spec.name); };
        const bool is_used = spec.letter != 0 || std::any_of(arguments.begin(), arguments.end(), mentions);
        settings.push_back(is_used ? add_setting(app, spec) : nullptr);
    }

    try {
        app.parse(for_cli11(arguments));
    } catch (const CLI::ParseError& error) {
        throw Error::input(error.what());
    }
    invocation.operands = app.remaining();
    std::erase(invocation.operands, "--");

    for (std::size_t index = 0; index < own_options.size(); ++index) {
        const Strings& given = own_options[index]->results();
        const OptionSpec& option = command.options[index];
        if (given.empty()) continue;
        const bool repeats = option.value_name && ends_with(option.value_name, "...");
        invocation.options.set(option.name, repeats             ? Value(given)
                                            : option.value_name ? Value(given.back())
                                                                : Value(true));
    }
    GivenSettings typed;
    for (std::size_t index = 0; index < settings.size(); ++index) {
        if (!settings[index]) continue;
        for (const std::string& text : settings[index]->results()) {
            typed.push_back({setting_specs()[index].name, text, "command line", {}});
            invocation.typed_settings.set(setting_specs()[index].name, settings[index]->results());
        }
    }
    refuse_unknown_options(invocation, option_names);
    // A worker gets its settings from its parent.
    if (std::string_view(command.name) != "worker") {
        adopt(configure(typed, Spelling::ours, invocation.environment, invocation.installation), invocation,
              std::string_view(command.name) == "config");
    }
    if (names_stack(invocation) && contains(command.operands, "RECIPE") &&
        !contains(Strings{"install", "plan", "check"}, command.name))
        throw Error::input(std::string(command.name) + " takes no stack file; install, plan and check do");
    check_operands(command, invocation.operands,
                   names_changes(invocation.settings) || invocation.settings.flag("easystack"));
}

}  // namespace blocksmith::cli
