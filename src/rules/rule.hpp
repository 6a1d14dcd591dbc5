#pragma once

#include "rules/condition.hpp"
#include "rules/consequences.hpp"

namespace blocksmith::rules {

/// An entry of [[rule]] or [[script]].
struct Rule {
    std::string id;
    std::string why;
    std::string link;
    std::string digest;  ///< of the entry and of the files that it brings
    Position position;
    bool is_shipped = false;
    Condition when;
    Consequences then;

    bool picks_parts = false;  ///< by `extension` or `component`, so `name` is the bundle's
    Strings names;             ///< patterns for the extensions and components that it can apply to
};

}  // namespace blocksmith::rules
