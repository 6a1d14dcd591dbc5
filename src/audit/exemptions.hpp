#pragma once

#include "audit/database.hpp"
#include "system/error.hpp"

namespace blocksmith::audit {

/// A site's decision to set an advisory aside.
struct Exemption {
    std::string id;  ///< the advisory's, or one of its aliases
    std::string why;
    Strings modules;    ///< patterns; none for all
    std::string until;  ///< its last day; empty if it has none
    Position position;

    bool covers(const Notice& notice, const std::string& module) const;
};

/// Throws an input error with the place.
std::vector<Exemption> read_exemptions(const std::string& path);

}  // namespace blocksmith::audit
