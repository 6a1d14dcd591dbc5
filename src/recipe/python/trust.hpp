#pragma once

#include "recipe/python/machine.hpp"

// What an easyconfig may have of the user's, going by where it comes from.

namespace blocksmith::recipe {

/// Whether the file is under .../trees/COMMIT/, where all files of pull requests and commits are kept. The path tells
/// every process and every job, with nothing to hand on.
bool is_from_forge(const std::string& file);
/// The directory under `parent` for copies of such files, so that they stay such files. `id` is a SHA-256 digest.
std::string forge_directory(const std::string& parent, const std::string& id);

/// The variables that this easyconfig can read. One from a forge gets none that has a secret's name or holds a secret.
Environment environment_for(const std::string& file, const ReadOptions& options);
/// For a variable that the user has, and that environment_for() has left out.
Finding withheld_secret(const std::string& name, Position position);

}  // namespace blocksmith::recipe
