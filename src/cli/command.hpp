#pragma once

#include "settings/installation.hpp"
#include "settings/settings.hpp"
#include "system/error.hpp"

#include <memory>

namespace blocksmith::rules {
struct Snapshot;
}  // namespace blocksmith::rules

namespace blocksmith::cli {

/// One call of a command.
struct Invocation {
    Strings operands;
    Dict options;  ///< the command's own: true for a flag, text for a value, a list for a repeatable one
    Settings settings;
    Environment environment;
    Installation installation;
    Dict typed_settings;  ///< every value that the command line gave each setting, as it was typed
    Environment tokens;   ///< for the forges; they are not in `environment`, which children get
    List changes;         ///< {repo, pr, commit, base} for each pull request or commit that the settings hold files of
    std::shared_ptr<const rules::Snapshot> submitted_rules;  ///< in a job
};

// A command is described once, here. Parsing, --help, the man page, the reference and completion all read that.

struct OptionSpec {
    const char* name;
    const char* value_name;  ///< null for a flag; ends in "..." if it may be repeated
    const char* help;
    const char* choices = "";  ///< the words that it takes, if it takes no others
};

/// The first operand of a command that has such.
struct SubcommandSpec {
    const char* name;
    const char* operands;
    const char* summary;  ///< empty for one that only Blocksmith itself calls
};

/// What a call gets before its command runs.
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
    ExitStatus (*run)(const Invocation&);
    const char* settings = "";  ///< the settings and groups that its --help shows, with commas; "*" for all
    std::vector<SubcommandSpec> subcommands = {};
    Setup setup = Setup::settings;

    bool is_listed() const { return *summary != 0; }
};

}  // namespace blocksmith::cli
