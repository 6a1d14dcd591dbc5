#pragma once

#include "store/record.hpp"

// A record must go on telling what its install was built from when only a part of the recipe is applied to it.

namespace blocksmith::engine {

/// Patterns of the parameters that writing a module applies, and of those that --skip applies too.
const Strings& module_parameters();
const Strings& extending_parameters();

/// The old record with what writing the module has changed, and with the `applied` parameters.
store::Record with_new_module(store::Record record, const store::Record& now, Strings applied = {});
/// The same for added extensions: their sources, tests and decisions join the old ones.
store::Record with_new_extensions(store::Record old, const store::Record& now);
/// The new tests join the old ones, and the new probes replace them.
void add_tests(store::Record& record, const store::Record& now);

}  // namespace blocksmith::engine
