#include "tree/dependents.hpp"

#include <map>
#include <set>

namespace blocksmith::tree {

std::vector<Dependent> all_dependents(const Inventory& inventory, const Strings& modules,
                                      const std::function<Strings(const Install&)>& build_dependencies) {
    std::map<std::string, std::vector<Dependent>> direct;
    for (const Install& install : inventory.installs()) {
        for (const std::string& other : install.dependents) direct[install.module].push_back({other, install.module});
    }
    for (const Install& install : inventory.installs()) {
        // These count even where the module that they name is gone.
        for (const std::string& need : install.record ? install.record->dependencies : Strings())
            direct[need].push_back({install.module, need});
        for (const std::string& need : install.record ? install.record->builddependencies : build_dependencies(install))
            direct[need].push_back({install.module, need, true});
    }
    std::vector<Dependent> found;
    std::set<std::string> seen(modules.begin(), modules.end());
    Strings queue = modules;
    for (std::size_t next = 0; next < queue.size(); ++next) {
        for (const Dependent& dependent : direct[queue[next]]) {
            if (!seen.insert(dependent.module).second) continue;
            found.push_back(dependent);
            queue.push_back(dependent.module);
        }
    }
    return found;
}

}  // namespace blocksmith::tree
