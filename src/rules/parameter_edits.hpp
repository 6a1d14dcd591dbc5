#pragma once

#include <blocksmith/value.hpp>

namespace blocksmith::rules {

/// One edit of a recipe's parameters. A rule's edits are made in the order of `Kind`.
struct ParameterEdit {
    enum class Kind {
        unset,
        remove,
        replace,
        set,
        prepend,
        append,
        drop_dependency,
        swap_dependency,
        move_dependency,
        add_dependency,
        add_patch,
    };

    struct Replacement {
        Strings keys;  ///< lead to an entry, if the parameter is a table
        std::string from, to;
    };

    Kind kind;
    std::string parameter;
    Value value;
    Value other;                            ///< the patch's checksum, or what the swapped dependency becomes
    std::vector<Replacement> replacements;  ///< what `value` says for Kind::replace

    /// Whether `value` is a pattern for dependencies that the recipe has.
    bool names_dependency() const { return kind >= Kind::drop_dependency && kind <= Kind::move_dependency; }
};

/// Makes the edits, keeps `checksums` beside their files and the result canonical, and says what each did.
/// Throws an input error without a place.
Strings make_edits(const std::vector<ParameterEdit>& edits, Dict& parameters);

/// For the edits of dependencies.
std::string edit_dependencies(const ParameterEdit& edit, Dict& parameters);

}  // namespace blocksmith::rules
