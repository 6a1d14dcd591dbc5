#pragma once

#include "contents/package.hpp"

namespace blocksmith::audit {

using contents::Ecosystem;
using contents::Package;

/// Bytes that compare as the versions do in that ecosystem, and are never empty. Nothing if it is no version there.
/// Python has PEP 440, R its numbers, and the others Semantic Versioning. What follows a + does not count.
std::optional<std::string> version_key(Ecosystem ecosystem, std::string_view version);

}  // namespace blocksmith::audit
