#pragma once

#include <blocksmith/value.hpp>

#include <mutex>
#include <unordered_map>

namespace blocksmith::resolve {

/// Finds recipes by their file names. It lists each folder once, and is safe from several threads.
class Finder {
public:
    explicit Finder(Strings roots) : roots_(std::move(roots)) {}

    /// NAME/VERSION, NAME/NAME-VERSION, n/NAME/NAME-VERSION or NAME-VERSION in the first root that has one; .toml
    /// before .eb. Empty if there is none.
    std::string find(const std::string& name, const std::string& full_version) const;
    /// The file that a RECIPE operand means: a path, or a file name anywhere under a root. Throws an input error.
    std::string locate(const std::string& operand) const;
    /// The same for RECIPE-OR-FOLDER operands; a folder gives the recipes under it.
    Strings locate_all(const Strings& operands) const;
    /// File names of recipes that may have been meant, nearest first.
    Strings near_matches(const std::string& name, const std::string& full_version) const;
    /// Every recipe under the roots, root by root.
    const Strings& all() const;
    /// The software that has recipes in one of the layouts, by the names of its folders and files.
    Strings software() const;
    const Strings& roots() const { return roots_; }

private:
    /// A folder in which a package's recipes are PREFIX + version + extension.
    struct Place {
        std::size_t root;
        std::string folder, prefix;
        const Strings* names;
    };

    const Strings& listing(const std::string& folder) const;
    const std::vector<Place>& places_of(const std::string& name) const;

    Strings roots_;
    mutable std::mutex mutex_;
    mutable std::unordered_map<std::string, Strings> listings_;
    mutable std::unordered_map<std::string, std::vector<Place>> places_;
    mutable std::once_flag walked_;
    mutable Strings all_;
};

/// Sorted. Folders named __archive__, and what starts with a dot, are left out.
Strings recipes_under(const std::string& folder);

}  // namespace blocksmith::resolve
