#pragma once

#include <blocksmith/value.hpp>

namespace blocksmith::engine {

/// Carries out an action that only changes files: copy, move, remove, write, edit... Throws Error if it fails.
void perform_file_action(const Value& action);

/// For expect_file and expect_directory: nothing if it holds, or else what is missing.
std::string unmet_expectation(const Value& action, const std::string& install_dir);

}  // namespace blocksmith::engine
