#pragma once

#include "document/field.hpp"

namespace blocksmith::rules {

/// One change to a recipe's parameters. A rule's changes are made in the order of `Kind`.
struct Change {
    enum class Kind {
        unset,
        remove,
        replace,
        set,
        prepend,
        append,
        drop_dependency,
        swap_dependency,
        add_dependency,
        add_patch,
    };

    Kind kind;
    std::string parameter;
    Value value;
    Value other;  ///< the patch's checksum, or what the swapped dependency becomes
};

/// What a rule's `then` asks for.
struct Consequences {
    std::vector<Change> changes;
    Dict for_worker;  ///< the entries of the effect that the build acts on
    Strings did;      ///< those, in words
    Strings files;    ///< the rule changes with their content
};

// Both throw an input error with the place. Paths are relative to `folder`.
Consequences read_consequences(const Field& then, const std::string& folder);
/// For an entry of [[script]].
Consequences read_script(const Field& script, const std::string& folder);

/// Makes the changes, keeps `checksums` beside their files and the result canonical, and says what each did.
/// Throws an input error without a place.
Strings make_changes(const std::vector<Change>& changes, Dict& parameters);

/// For the changes of dependencies.
std::string change_dependencies(const Change& change, Dict& parameters);

}  // namespace blocksmith::rules
