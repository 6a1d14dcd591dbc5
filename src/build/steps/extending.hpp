#pragma once

#include "build/steps/runner.hpp"

// What is special about adding extensions to an install, and about writing only its module.

namespace blocksmith::build {

/// Runs the extension's exts_filter. False if it has none, or if the executor only records.
bool passes_filter(Runner& runner, Unit& extension);

/// Leaves those that change only the build's environment.
void keep_variables(List& actions);
/// Leaves the actions of `postproc` that can be repeated on an install, and that new files need too.
void keep_repeatable(List& actions);

}  // namespace blocksmith::build
