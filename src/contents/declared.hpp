#pragma once

#include "contents/package.hpp"

namespace blocksmith::contents {

/// What a recipe says that it installs. Each ecosystem follows from an easyblock's name, so no plugin is needed.
struct Declared {
    Package own;
    bool is_only_bundle = false;  ///< `own` is a name for the rest, and no software
    std::vector<Package> components;
    std::vector<Package> extensions;  ///< without those that are only checked for
    std::vector<Package> crates;      ///< one from a git repository is of no ecosystem
    bool has_unlisted_crates = false;
};

/// `parameters` are those of a recipe or a record.
Declared declared_in(const Dict& parameters);

}  // namespace blocksmith::contents
