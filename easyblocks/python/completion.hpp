#pragma once

#include <blocksmith/plugin.hpp>

// Shell completion for the programs in click_autocomplete_bins.

namespace blocksmith::python {

/// In `module`.
void add_completion(Step& step);
/// In `sanitycheck`: the programs offer it.
void check_completion(Step& step);

}  // namespace blocksmith::python
