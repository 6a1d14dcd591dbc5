#pragma once

#include <blocksmith/plugin.hpp>

namespace blocksmith::python {

/// What to import.
Strings module_names(Context& context);
/// What holds for a whole prefix: it has packages, each has a version, and their requirements are met.
void check_prefix(Step& step);
void check_imports(Step& step);
/// The install has the package that the recipe names, in its version. See sanity_check_pip_list.
void check_name_and_version(Step& step);

}  // namespace blocksmith::python
