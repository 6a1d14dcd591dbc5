#include "tree/load_graph.hpp"

#include <algorithm>

namespace blocksmith::tree {

LoadGraph::LoadGraph(const Inventory& inventory) {
    for (const Install& install : inventory.installs()) {
        const std::size_t below = number(install.module);
        for (const std::string& dependent : install.dependents) {
            const std::size_t above = number(dependent);
            above_[below].push_back(above);
            below_[above].push_back(below);
        }
    }
}

std::size_t LoadGraph::number(const std::string& module) {
    const auto [entry, is_new] = numbers_.try_emplace(module, names_.size());
    if (is_new) {
        names_.push_back(module);
        above_.emplace_back();
        below_.emplace_back();
    }
    return entry->second;
}

Strings LoadGraph::reached(const Strings& starts, const Edges& edges) const {
    std::vector<bool> is_seen(names_.size());
    std::vector<std::size_t> queue;
    for (const std::string& start : starts) {
        const auto found = numbers_.find(start);
        if (found == numbers_.end()) continue;
        queue.push_back(found->second);
        is_seen[found->second] = true;
    }
    Strings names;
    for (std::size_t index = 0; index < queue.size(); ++index) {
        for (const std::size_t next : edges[queue[index]]) {
            if (is_seen[next]) continue;
            is_seen[next] = true;
            queue.push_back(next);
            names.push_back(names_[next]);
        }
    }
    std::ranges::sort(names);
    return names;
}

}  // namespace blocksmith::tree
