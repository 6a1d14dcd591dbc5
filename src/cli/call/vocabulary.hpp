#pragma once

#include "cli/command.hpp"
#include "rules/rules.hpp"

namespace blocksmith::cli {

/// What this call knows by name, EasyBuild's easyblocks included. Nothing is looked up before it is asked for.
rules::Vocabulary vocabulary_of(const Invocation& invocation, const resolve::Options& options);

}  // namespace blocksmith::cli
