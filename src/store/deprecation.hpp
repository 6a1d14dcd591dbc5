#pragma once

#include "store/place.hpp"

#include <blocksmith/fields.hpp>

// The notice that a module will go. It is a block in the modulefile, so it needs no configuration of Lmod.

namespace blocksmith::store {

/// Each part may be empty, and has no control character.
struct Deprecation {
    std::string message;
    std::string date;  ///< of the removal
    std::string successor;
    BLOCKSMITH_FIELDS(sparse(message), sparse(date), sparse(successor))

    /// What users read after the module's name.
    std::string wording() const;
    bool operator==(const Deprecation&) const = default;
};

/// Of a modulefile in Lua or Tcl.
std::optional<Deprecation> deprecation_in(std::string_view text);
/// Byte for byte as it was before. A block that has lost its last line stays.
std::string without_deprecation(std::string text);
std::string with_deprecation(std::string text, const Deprecation& deprecation, bool is_lua);

/// Adds, replaces or removes the block in one rename. The file keeps its group, mode and ACL.
void set_deprecation(const std::string& module_file, const std::optional<Deprecation>& deprecation);
/// That of the module which a transaction replaces, even if it has been moved aside.
std::optional<Deprecation> old_deprecation(const Place& place);

}  // namespace blocksmith::store
