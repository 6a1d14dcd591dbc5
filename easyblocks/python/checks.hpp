#pragma once

#include <blocksmith/plugin.hpp>

namespace blocksmith::python {

/// The name to import, a list of them, or false for none.
Value module_names(Context& context);
/// What holds for a whole prefix: it has packages, each has a version, and their requirements are met.
void check_prefix(Step& step);
/// What holds for one package: it can be imported, and its programs offer the completion that the module sets up.
void check_package(Step& step);

/// The module's shell completion for the programs in click_autocomplete_bins.
void add_completion(Step& step);

}  // namespace blocksmith::python
