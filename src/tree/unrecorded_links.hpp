#pragma once

#include "tree/inventory.hpp"

#include <set>

namespace blocksmith::tree {

/// What those installs link whose records do not say, such as EasyBuild's. To read every file of a site would take
/// hours, so an install is read only for a module that was loaded while it was built.
class UnrecordedLinks {
public:
    explicit UnrecordedLinks(const Inventory& inventory);

    Strings modules_linking(const Install& needed);

private:
    struct Candidate {
        const Install* install;
        std::string build_modules;  ///< text that names them
        std::optional<Strings> linked;
    };

    std::set<std::string> with_dependents(const std::string& module) const;

    std::map<std::string, const Install*> by_module_;
    std::vector<Candidate> candidates_;
};

}  // namespace blocksmith::tree
