#pragma once

#include "resolve/edits.hpp"
#include "rules/condition.hpp"
#include "rules/parameter_edits.hpp"
#include "system/digest.hpp"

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

/// An entry of [[rule]] or [[script]].
struct Rule {
    std::string id;
    std::string why;
    std::string link;
    std::string content;  ///< the entry, and the digests of the files that it brings
    Position position;
    bool is_shipped = false;
    Condition when;
    Consequences then;

    bool picks_parts = false;  ///< by `extension` or `component`, so `name` is the bundle's
    Strings names;             ///< patterns for the extensions and components that it can apply to

    /// On demand, since starting OpenSSL takes longer than reading all the rules.
    std::string digest() const { return sha256_of_text(content); }
};

}  // namespace blocksmith::rules
