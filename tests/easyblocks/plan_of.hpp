#pragma once

#include "support/site.hpp"

namespace blocksmith::testing {

/// The plan, as `explain --json` has it, for a recipe's TOML under the prefix /p with four cores. The mandatory
/// parameters default to those of a/1. The shipped plugins run in this process.
Value plan_of(const std::string& recipe, const std::string& host = "zen2");

}  // namespace blocksmith::testing
