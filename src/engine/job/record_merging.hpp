#pragma once

#include <blocksmith/text.hpp>
#include <blocksmith/value.hpp>

// A record must go on telling what its install was built from when only a part of the recipe is applied to it.

namespace blocksmith::engine {

/// Patterns of the parameters that writing a module applies, and of those that --skip applies too.
const Strings& module_parameters();
const Strings& extending_parameters();

/// The old record with what writing the module has changed.
Dict with_new_module(const Dict& old, const Dict& now);
/// The same for added extensions: their sources, tests and decisions join the old ones.
Dict with_new_extensions(const Dict& old, const Dict& now);

}  // namespace blocksmith::engine
