#pragma once

#include "system/environment.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::build {

/// Replaces each locale that is not English by C.UTF-8, unless one of the `kept` patterns names its variable. We read
/// the messages of make, compilers and test runners, and builds count on "I" being the capital of "i".
void use_english(Environment& environment, const Strings& kept);

}  // namespace blocksmith::build
