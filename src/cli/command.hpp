#pragma once

#include "settings/installation.hpp"
#include "settings/settings.hpp"
#include "system/error.hpp"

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
};

struct OptionSpec {
    const char* name;
    const char* value_name;  ///< null for a flag; ends in "..." if it may be repeated
    const char* help;
};

struct CommandSpec {
    const char* name;
    const char* operands;  ///< "RECIPE", "RECIPE...", "[NAME...]" or ""
    const char* summary;
    const char* details;  ///< further paragraphs and examples for --help
    std::vector<OptionSpec> options;
    ExitStatus (*run)(const Invocation&);
};

}  // namespace blocksmith::cli
