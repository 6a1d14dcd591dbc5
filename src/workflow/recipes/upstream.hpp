#pragma once

#include "workflow/invocation.hpp"

#include <map>

namespace blocksmith::workflow {

/// The recipes of the pull requests or the commit that an easystack's entry names in EasyBuild's own repository.
/// That is a whole collection at some date. So as in EasyBuild, it gives the named recipes, and of the dependencies
/// only those that the robot path lacks. Nothing else is checked out, since a stack may name a hundred commits.
class UpstreamRecipes {
public:
    UpstreamRecipes(const Invocation& invocation, const Strings& names);

    /// Its file for one of the names, or else the name.
    std::string file_for(const std::string& name) const;
    /// For the end of the robot path.
    const Strings& roots() const { return roots_; }
    const std::vector<report::Change>& changes() const { return changes_; }

private:
    std::map<std::string, std::string> files_;
    Strings roots_;
    std::vector<report::Change> changes_;
};

}  // namespace blocksmith::workflow
