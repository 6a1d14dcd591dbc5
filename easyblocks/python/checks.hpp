#pragma once

#include <blocksmith/plugin.hpp>

namespace blocksmith::python {

/// What to import.
Strings module_names(Context& context);
/// What holds for a whole prefix: it has packages, each has a version, and their requirements are met.
void check_prefix(Step& step);
void check_imports(Step& step);

}  // namespace blocksmith::python
