#pragma once

#include "document/field.hpp"
#include "resolve/edits.hpp"
#include "rules/parameter_edits.hpp"

namespace blocksmith::rules {

/// What a rule's `then` asks for.
struct Consequences {
    std::vector<ParameterEdit> edits;
    resolve::BuildRequests build;
    Strings did;    ///< those, in words
    Strings files;  ///< the rule changes with their content
};

// Both throw an input error with the place. Paths are relative to `folder`.
Consequences read_consequences(const Field& then, const std::string& folder);
/// For an entry of [[script]].
Consequences read_script(const Field& script, const std::string& folder);

}  // namespace blocksmith::rules
