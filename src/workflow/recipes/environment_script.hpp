#pragma once

#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

/// What a build has when its configure step starts, for a POSIX shell to source.
struct EnvironmentScript {
    std::string module;
    std::string file;  ///< the recipe's name, with .env
    std::string text;
    BLOCKSMITH_FIELDS(module, file, text)
};

struct EnvironmentScripts {
    std::vector<EnvironmentScript> scripts;
    Findings findings;
};

/// One for each recipe that is named. Nothing is written.
EnvironmentScripts environment_scripts(const Invocation& invocation);

}  // namespace blocksmith::workflow
