#pragma once

#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

struct Injected {
    std::string file;
    std::optional<std::string> backup;  ///< none if the recipe is unchanged
    Dict checksums;                     ///< by the name of the file
    BLOCKSMITH_FIELDS(file, backup, checksums)
};

/// Writes checksums into each named recipe. Unless it `replaces` them, a recipe that has some is an input error.
void inject_checksums(Invocation invocation, bool replaces, const std::function<void(const Injected&)>& take);

}  // namespace blocksmith::workflow
