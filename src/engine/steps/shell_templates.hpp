#pragma once

#include "recipe/templates.hpp"

namespace blocksmith::engine {

/// Fills in %(installdir)s, %(builddir)s and %(start_dir)s where the path needs quoting, in the way that suits its
/// place in the shell text: bare, in single quotes or in double quotes. Other templates stay.
Value with_quoted_paths(const Value& command, const recipe::Templates& templates);

}  // namespace blocksmith::engine
