#pragma once

#include "sources/obtain.hpp"

#include <map>
#include <unordered_map>

namespace blocksmith::sources {

/// Every path where the file may be, in the order of the search.
Strings candidate_paths(const Source& source, const Places& places);

/// Lists each directory once. It spares a plan of many recipes from probing the whole robot path for each file.
class Listings {
public:
    /// Sorted. Null if the directory cannot be listed, though it may still be entered.
    const Strings* of(const std::string& directory);

private:
    std::unordered_map<std::string, std::optional<Strings>> names_;
};

struct SearchedDirectory {
    std::string path;
    const Strings* listing = nullptr;  ///< null if each file has to be looked for
};

/// Finds many files of one package, such as its thousand crates. It sees the folders that existed at its first look.
class Locator {
public:
    /// `listings`, if given, are used for the robot path, and must outlive this.
    explicit Locator(Places places, Listings* listings = nullptr) : places_(std::move(places)), listings_(listings) {}

    std::optional<std::string> find(const Source& source);
    const Places& places() const { return places_; }

private:
    Places places_;
    Listings* listings_;
    /// By alt_location and is_extension.
    std::map<std::pair<std::string, bool>, std::vector<SearchedDirectory>> directories_;
};

}  // namespace blocksmith::sources
