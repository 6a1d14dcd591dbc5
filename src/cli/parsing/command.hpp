#pragma once

#include "workflow/invocation.hpp"
#include "workflow/python_hooks.hpp"

namespace blocksmith::cli {

using workflow::Invocation;

// A command is described once, here. Parsing, --help, the man page, the reference and completion all read that.

struct OptionSpec {
    const char* name;
    const char* value_name = nullptr;  ///< null for a flag; ends in "..." if it may be repeated
    const char* help = "";
    const char* choices = "";  ///< the words that it takes, if it takes no others
};

struct CommandSpec;
using Commands = std::vector<CommandSpec>;

/// What a command gets besides its invocation.
struct Options {
    const Commands* commands = nullptr;    ///< all of the program's, in the order of --help
    std::map<std::string, Strings> typed;  ///< each value of the command's own options and of the settings, by name
    Strings settings_files;
    Findings settings_findings;

    /// How a command that shows the settings ends.
    ExitStatus settings_status() const {
        return has_error(settings_findings) ? ExitStatus::bad_input : ExitStatus::done;
    }
    bool has(const OptionSpec& option) const { return typed.contains(option.name); }
    Strings all(const OptionSpec& option) const { return has(option) ? typed.at(option.name) : Strings(); }
    Strings all(SettingKey key) const { return all(OptionSpec{key->name.c_str()}); }
    /// The last that was given.
    std::string text(const OptionSpec& option, const std::string& fallback = {}) const {
        return has(option) ? typed.at(option.name).back() : fallback;
    }
};

/// For a command that plans, but builds nothing.
template <ExitStatus (*run)(const Invocation&, const Options&)>
ExitStatus with_dry_hooks(const Invocation& given, const Options& options) {
    return workflow::with_python_hooks(given, workflow::HookMode::dry,
                                       [&](const Invocation& invocation) { return run(invocation, options); });
}

/// The first operand of a command that has such.
struct SubcommandSpec {
    const char* name;
    const char* operands;
    const char* summary;  ///< empty for one that only Blocksmith itself calls
};

/// The settings that a command gets.
enum class Setup {
    settings,        ///< from all their layers
    shown_settings,  ///< the same, but an error among them does not stop it
    typed_settings,  ///< only those on the command line
    nothing,         ///< all its arguments are operands
};

struct CommandSpec {
    const char* name;
    const char* operands;  ///< "RECIPE", "RECIPE...", "[NAME...]" or ""
    const char* summary;   ///< empty for one that only Blocksmith itself calls
    const char* details;   ///< further paragraphs; indented lines are examples
    std::vector<OptionSpec> options;
    ExitStatus (*run)(const Invocation&, const Options&);
    const char* settings = "";  ///< the settings and groups that its --help shows, with commas; "*" for all
    std::vector<SubcommandSpec> subcommands = {};
    Setup setup = Setup::settings;

    bool is_listed() const { return *summary != 0; }
};

}  // namespace blocksmith::cli
