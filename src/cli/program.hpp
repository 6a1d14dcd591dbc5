#pragma once

namespace blocksmith::cli {

/// Runs the command that the arguments name, and returns the exit status.
int run_program(int count, char** words);

}  // namespace blocksmith::cli
