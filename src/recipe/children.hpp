#pragma once

#include "recipe/templates.hpp"

// Views of canonical parameters (see Recipe::parameters) whose templates are still raw, since a child's options are
// expanded with the child's own templates.

namespace blocksmith::recipe {

/// An item of `exts_list` or `components`, spelled {name, version?, option...} in parameters.
struct Child {
    std::string name;
    std::string version;  ///< empty for an extension that is only named: it is checked, and not installed
    Dict options;         ///< its own, without the defaults; raw
};

/// Names and versions are expanded with the parent's `templates`.
std::vector<Child> extensions_of(const Dict& parameters, const Templates& templates);
std::vector<Child> components_of(const Dict& parameters, const Templates& templates);

/// What an extension is built from: what it inherits, then `exts_default_options`, then its own options. `sources`
/// follows from `source_tmpl` and `nosource`, which are gone. Expand it with child_templates.
Dict extension_parameters(const Dict& parent, const Templates& parent_templates, const Child& extension);
/// The same with `default_component_specs`. `easyblock` is only set if the component or those defaults set it.
Dict component_parameters(const Dict& parent, const Child& component);

}  // namespace blocksmith::recipe
