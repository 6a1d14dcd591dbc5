#pragma once

#include "engine/steps/runner.hpp"

namespace blocksmith::engine {

/// Works out what the toolchain gives the build, from the modules that are loaded so far.
void settle_toolchain(Unit& unit);
/// Once more, after a change of settings. Returns the changes of variables, for one component or extension.
Actions resettle_toolchain(Unit& package, const std::string& author);

/// Takes over the settings that rules and parse_hook gave to this very unit. They hold for the whole package.
void take_settings(Unit& unit);
/// For a component or extension: they hold only during `work`, which gets the changes of variables that follow.
void with_own_settings(Unit& child, const std::function<void(const Actions&)>& work);

/// Starts an iteration's environment: a clean one with the toolchain and the dependencies loaded, the toolchain's
/// variables and the RPATH wrappers.
void prepare_environment(Runner& runner, Unit& package);

/// The variables that rules set for this unit.
Actions rule_variables(Unit& unit);

}  // namespace blocksmith::engine
