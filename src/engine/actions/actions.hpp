#pragma once

#include "suites/results.hpp"

#include <blocksmith/value.hpp>

namespace blocksmith::engine {

/// {kind, fields...}
Value make_action(std::string_view kind, const Dict& fields = {});

/// Throws Error, naming the author, for an unknown kind, a missing field, or a kind that this step cannot take.
void check_action(const Value& action, const std::string& step);

/// Makes the action's paths absolute.
void resolve_paths(Value& action, const std::string& working_dir);

/// One line for people: "copy a to b". A command is given as it is.
std::string describe_action(const Value& action);

/// "build numpy (iteration 2)", for {name, extension, component, iteration}.
std::string step_label(const Value& step);
/// "build of extension numpy (iteration 2)"; `place` has the last three.
std::string step_heading(const std::string& name, const Value& place);

suites::Exclusions exclusions_in(const Value& list);

}  // namespace blocksmith::engine
