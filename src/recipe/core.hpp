#pragma once

#include <blocksmith/value.hpp>

// The parameters that the engine reads, so that a misspelt one does not compile: core::module_only(parameters).

namespace blocksmith::recipe::core {

/// Gives what a recipe, or an item of its `exts_list` or `components`, sets. That is none if it sets nothing: see
/// value_or_default().
struct Reader {
    std::string_view name;

    const Value& operator()(const Dict& parameters) const { return parameters[name]; }
    const Value& operator()(const Value& item) const { return item[name]; }
};

#define PARAMETER(name, ...) inline constexpr Reader name{#name};
// Easyblocks declare these, but bundles and extensions are laid out before any easyblock is asked.
PARAMETER(components, )
PARAMETER(crates, )
PARAMETER(default_component_specs, )
PARAMETER(default_easyblock, )
PARAMETER(modulename, )
PARAMETER(nosource, )
PARAMETER(source_tmpl, )
#include "recipe/parameters.inc"

}  // namespace blocksmith::recipe::core
