#pragma once

#include "sources/obtain.hpp"

#include <map>

namespace blocksmith::sources {

/// Every path where the file may be, in the order of the search.
Strings candidate_paths(const Source& source, const Places& places);

/// Finds many files of one package, such as its thousand crates. It sees the folders that existed at its first look.
class Locator {
public:
    explicit Locator(Places places) : places_(std::move(places)) {}

    std::optional<std::string> find(const Source& source);
    const Places& places() const { return places_; }

private:
    Places places_;
    std::map<std::pair<std::string, bool>, Strings> folders_;  ///< by alt_location and is_extension
};

}  // namespace blocksmith::sources
