#pragma once

#include <blocksmith/step.hpp>

namespace blocksmith {

/// In `module`: puts a directory of the install on the search path for headers, whichever variables the recipe uses for
/// it.
void add_header_folder(Step& step, std::string_view folder, std::string_view why);

/// What the sanity check of a Python, Perl or R package loads: the parameter `modulename`, or that key of `options`,
/// or else `fallback`. None if it is false. The easyblock declares both parameters.
Strings names_to_load(Context& context, const std::string& fallback);

}  // namespace blocksmith
