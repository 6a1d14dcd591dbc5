#pragma once

#include "host/host.hpp"
#include "tree/inventory.hpp"

// Is an install still what was built, and does it work on this node?

namespace blocksmith::tree {

struct Verifier {
    const Inventory& inventory;
    const Settings& settings;
    const Environment& user;
    host::Host node;
    std::string data_dir;
    bool files_only = false;  ///< run nothing: no module is loaded

    /// As docs/installs.md has it. Whatever is wrong with the install is in the result.
    Value verify(const Install& install) const;
};

}  // namespace blocksmith::tree
