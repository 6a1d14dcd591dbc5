#pragma once

#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

struct KnownRecipe {
    std::string name, version, versionsuffix, toolchain, description, homepage;
    BLOCKSMITH_FIELDS(name, version, versionsuffix, toolchain, description, homepage)
};

/// By name, version, suffix and toolchain. One that cannot be read is named in a warning.
std::vector<KnownRecipe> known_recipes(const Invocation& invocation);

struct CopiedRecipes {
    Strings files, copies;
};
/// `target` is a directory, or a new name for one file. It replaces no other text without --rebuild.
CopiedRecipes copy_recipes(const Invocation& invocation, const std::string& target);

}  // namespace blocksmith::workflow
