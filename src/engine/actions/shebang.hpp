#pragma once

#include <string>

namespace blocksmith::engine {

/// The script, started by `env` with the `language` on the PATH and the options that it had. A script for another
/// interpreter stays as it is.
std::string with_shebang(const std::string& script, const std::string& language, const std::string& env);

}  // namespace blocksmith::engine
