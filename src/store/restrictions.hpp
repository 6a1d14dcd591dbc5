#pragma once

#include "store/additions.hpp"

#include <sys/types.h>

// Both tools leave all of an install as readable as its top directory. What is less so, the site has closed.

namespace blocksmith::store {

struct Restriction {
    std::string path;   ///< relative to the install
    mode_t closed;      ///< the bits that it lacks
    bool is_selective;  ///< it admits a group of its own, or has an ACL, which a mode cannot say
};

/// None for a directory that neither tool made. Added files are left out, since they take their access with them.
std::vector<Restriction> restrictions_in(const std::string& install_dir, const Additions& additions);

/// Closes the same paths in another install, and selective ones to its group too. Returns those that it closed.
Strings restrict_alike(const std::vector<Restriction>& restrictions, const std::string& install_dir);

}  // namespace blocksmith::store
