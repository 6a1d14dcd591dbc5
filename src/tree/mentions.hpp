#pragma once

#include "tree/inventory.hpp"

#include <map>
#include <set>

namespace blocksmith::tree {

/// What modulefiles may need beyond what the graph is sure of. Lmod chooses the version for load("GCC"), and a site's
/// own module may use prereq(), compute a name, or name an install by its path alone.
class Mentions {
public:
    /// For a name that can mean several modules.
    enum class Versions { all_count, one_is_enough };

    explicit Mentions(const Inventory& inventory);

    /// Those of the modules that are `going` which a modulefile that stays may need, each with the reason.
    std::map<std::string, std::string> of(const std::set<std::string>& going, Versions versions) const;

private:
    struct File {
        std::string path, name;
        Strings loads;  ///< modules, or the start of their names
        Strings paths;  ///< under the software path
    };

    bool stays(const File& file, const std::set<std::string>& going) const;
    Strings names_that_can_mean(const Install& install) const;

    const Inventory& inventory_;
    std::vector<File> files_;
};

}  // namespace blocksmith::tree
