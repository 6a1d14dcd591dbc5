#pragma once

#include "report/build_result.hpp"

// Writing the rules that reports suggest.

namespace blocksmith::report {

/// Whether a rule that names this text matches nothing else.
bool is_literal(const std::string& text);

/// Its name and version, if need be from its module's name. The version is empty unless a rule can name it.
std::pair<std::string, std::string> software_of(const BuildResult& build);

/// A rule in TOML whose `key` lists the tests. Its id is made from `label`, and is the same for the same content.
std::string rule_text(const std::string& label, const std::string& module, const std::string& why, const Strings& when,
                      std::string_view key, Strings tests);

}  // namespace blocksmith::report
