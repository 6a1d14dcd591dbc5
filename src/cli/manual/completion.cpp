#include "cli/manual/pages.hpp"
#include "cli/manual/topics.hpp"
#include "cli/templates/filling.hpp"
#include "host/host.hpp"
#include "system/steps.hpp"

#include <fmt/core.h>

namespace blocksmith::cli {
namespace {

/// What may stand for an operand or an option's value.
struct Candidates {
    std::string files;  ///< "any", "recipes", "folders" or none
    Strings words;
};

/// Fills the lists and `case` statements of completion.sh, which bash and zsh share.
class Tables {
public:
    Tables(const Installation& installation, const plugins::Catalog& easyblocks)
        : profiles_(host::shipped_profiles(installation.data("configs"))) {
        for (const plugins::Block& block : easyblocks.blocks()) add_once(easyblocks_, block.name);
        for (const SettingGroup& group : setting_groups()) append(settings_, group.settings);
    }

    /// With `describes`, a word is followed by a colon and its help.
    Dict texts(const Commands& all, bool describes) const {
        Strings commands;
        std::string options, values, operands;
        for (const CommandSpec& command : listed_commands(all)) {
            commands.push_back(word(command.name, command.summary, describes));
            const OptionTopics own = options_of(command);
            if (!own.empty()) options += branch(command.name, {"", option_words(own, describes)});
            values += value_branches(command.name, own);
            operands += operand_branches(command, describes);
        }
        Strings settings = option_words(settings_, describes);
        settings.push_back(word("--help", "Show the command's options and examples", describes));
        return {{"COMMANDS", quoted(commands, "\n        ")},
                {"SETTINGS", quoted(settings, "\n        ")},
                {"OPTIONS", options},
                {"VALUES", values + value_branches("*", settings_)},
                {"OPERANDS", operands}};
    }

private:
    static std::string word(const std::string& name, const std::string& help, bool describes) {
        return describes ? name + ":" + help : name;
    }

    static std::string quoted(Strings words, const char* gap = " ") {
        for (std::string& each : words) each = shell_quote(each);
        return join(words, gap);
    }

    static std::string branch(const std::string& pattern, const Candidates& candidates) {
        return fmt::format("    {}) files={} found+=({}) ;;\n", pattern, candidates.files, quoted(candidates.words));
    }

    static Strings option_words(const OptionTopics& options, bool describes) {
        Strings words;
        for (const OptionTopic& option : options) {
            words.push_back(word("--" + option.name, option.help, describes));
            if (option.is_flag() && option.fallback == "on")
                words.push_back(word("--disable-" + option.name, "Turn off --" + option.name, describes));
        }
        return words;
    }

    /// By the name that --help gives the value.
    Candidates candidates_for(const std::string& name) const {
        if (name == "NAME-OR-FILE") return {"any", profiles_};
        if (name == "STEP") return {"", steps_with(&StepTraits::can_stop)};
        if (contains(name, "EASYBLOCK")) return {"", easyblocks_};
        if (contains(name, "RECIPE") || name == "FILE.eb") return {"recipes", {}};
        if (contains(name, "DIR")) return {"folders", {}};
        if (contains(name, "FILE") || contains(name, "PATH") || contains(name, "ARGUMENT")) return {"any", {}};
        Candidates candidates;
        if (contains(name, "SETTING")) {
            for (const OptionTopic& setting : settings_) candidates.words.push_back(setting.name);
        }
        return candidates;
    }

    std::string value_branches(const std::string& command, const OptionTopics& options) const {
        std::string text;
        for (const OptionTopic& option : options) {
            if (option.is_flag()) continue;
            std::string pattern = fmt::format("{}:--{}", command, option.name);
            if (option.letter) pattern += fmt::format("|{}:-{}", command, option.letter);
            text += branch(pattern,
                           option.choices.empty() ? candidates_for(option.value_name) : Candidates{"", option.choices});
        }
        return text;
    }

    std::string operand_branches(const CommandSpec& command, bool describes) const {
        if (command.subcommands.empty())
            return branch(command.name + std::string(":*"), candidates_for(command.operands));
        std::string text;
        Strings names;
        for (const SubcommandSpec& each : listed_subcommands(command)) {
            names.push_back(word(each.name, each.summary, describes));
            text += branch(fmt::format("{}:{}", command.name, each.name), candidates_for(each.operands));
        }
        return text + branch(command.name + std::string(":"), {"", names});
    }

    Strings profiles_;
    Strings easyblocks_;
    OptionTopics settings_;
};

}  // namespace

Dict completion_scripts(const Commands& all, const Installation& installation, const plugins::Catalog& easyblocks) {
    const Tables tables(installation, easyblocks);
    const auto script = [&](const char* name, bool describes) {
        const std::string functions = filled_template(installation, "completion.sh", tables.texts(all, describes));
        return filled_template(installation, name, {{"TABLES", trim(functions)}});
    };
    return {{"bash-completion/completions/blocksmith", script("completion.bash", false)},
            {"zsh/site-functions/_blocksmith", script("completion.zsh", true)}};
}

}  // namespace blocksmith::cli
