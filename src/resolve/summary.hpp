#pragma once

#include "resolve/package.hpp"

namespace blocksmith::resolve {

/// The package in the shape of `show --json`. Templates are expanded as far as they are known before a build.
Value summary_of(const Package& package);

}  // namespace blocksmith::resolve
