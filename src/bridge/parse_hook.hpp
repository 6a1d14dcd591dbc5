#pragma once

#include "bridge/interpreter.hpp"
#include "bridge/site.hpp"

namespace blocksmith::bridge {

/// Runs parse_hook over a recipe, and adds an effect for each function that did something. Returns what the hook
/// printed. Throws an input error if it fails.
std::string apply_parse_hook(Interpreter& python, const Site& site, bool dry, const recipe::ReadOptions& read,
                             recipe::Recipe& recipe, resolve::Edits& edits);

}  // namespace blocksmith::bridge
