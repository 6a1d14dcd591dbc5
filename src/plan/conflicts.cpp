#include "plan/conflicts.hpp"

#include "system/files.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>

namespace blocksmith::plan {
namespace {

struct Vertex {
    std::string module;
    std::string name;
    std::vector<std::size_t> loads;
    bool from_file = false;
    std::set<std::size_t> doubtful;  ///< those of its loads that depend on a condition, or on Lmod's choice
};

std::string family_of(const std::string& module, const resolve::ModuleTree& modules) {
    return parent_path(resolve::without_level(module, modules.level_of(module)));
}

/// The module that an alias or link in its folder stands for, or else the module itself.
std::string target_of(const std::string& module, const resolve::ModuleTree& modules) {
    std::string version = base_name(real_path(modules.file_of(module)));
    if (version.ends_with(".lua")) version.erase(version.rfind('.'));
    const std::string target = join_path(parent_path(module), version);
    return modules.exists(target) ? target : module;
}

/// What loads what. The plan's nodes come first, at their own indices; then what only module files tell of.
/// Once anything is to be built, an installed module counts as its file has it, whether or not its recipe was read.
std::vector<Vertex> load_graph(const Plan& plan, const resolve::ModuleTree& modules) {
    const bool builds = std::ranges::any_of(plan.nodes, [](const Node& node) { return node.build; });
    std::vector<Vertex> graph;
    std::unordered_map<std::string, std::size_t> indices;
    for (const Node& node : plan.nodes) {
        indices.emplace(node.module, graph.size());
        // Which version an external module stands for is Lmod's choice, so it conflicts with none.
        std::string name = node.external  ? node.module
                           : node.package ? parent_path(node.package->short_name())
                                          : family_of(node.module, modules);
        graph.push_back({node.module, std::move(name), node.run_needs, builds && !node.build && !node.external});
    }
    for (std::size_t index = 0; index < graph.size(); ++index) {
        if (!graph[index].from_file) continue;
        const std::string own = graph[index].module, target = target_of(own, modules);
        const Strings sure = target == own ? modules.sure_loads_of(own) : Strings{target};
        graph[index].loads.clear();
        for (const std::string& module : target == own ? modules.loads_of(own) : sure) {
            if (!contains(module, "/")) continue;
            const auto [entry, added] = indices.emplace(module, graph.size());
            if (added) graph.push_back({module, family_of(module, modules), {}, true});
            graph[index].loads.push_back(entry->second);
            const bool is_whole_name = entry->second < plan.nodes.size() || modules.exists(module);
            if (!is_whole_name || !contains(sure, module)) graph[index].doubtful.insert(entry->second);
        }
    }
    return graph;
}

class Search {
public:
    explicit Search(std::vector<Vertex> graph) : graph_(std::move(graph)), closures_(graph_.size()) {
        for (const Vertex& vertex : graph_) ++versions_[vertex.name];
    }

    void check(std::size_t node, std::vector<Conflict>& conflicts) {
        std::map<std::string_view, std::size_t> first_of_name;
        for (const std::size_t index : closure(node)) {
            const std::size_t first = first_of_name.emplace(graph_[index].name, index).first->second;
            if (first == index || !reported_.emplace(first, index).second) continue;
            Conflict conflict{.node = node, .name = graph_[index].name, .certain = true};
            conflict.first = chain(node, first, conflict.certain);
            conflict.second = chain(node, index, conflict.certain);
            conflicts.push_back(std::move(conflict));
        }
    }

private:
    /// Only those whose name has several versions in the graph, which keeps the sets small.
    const std::set<std::size_t>& closure(std::size_t index) {
        std::optional<std::set<std::size_t>>& slot = closures_[index];
        if (slot) return *slot;
        slot.emplace();  // module files may load each other
        const Vertex& vertex = graph_[index];
        std::set<std::size_t> found;
        bool is_wrapper = false;  // as Java/11 is for Java/11.0.20
        for (const std::size_t below : vertex.loads) {
            const std::set<std::size_t>& more = closure(below);
            found.insert(more.begin(), more.end());
            is_wrapper |= graph_[below].name == vertex.name;
        }
        if (!is_wrapper && versions_[vertex.name] > 1) found.insert(index);
        return slot.emplace(std::move(found));
    }

    Strings chain(std::size_t from, std::size_t to, bool& certain) const {
        std::map<std::size_t, std::size_t> parents = parents_below(from, false);
        if (!parents.contains(to)) {
            certain = false;
            parents = parents_below(from, true);
        }
        Strings modules{graph_[to].module};
        while (to != from) {
            to = parents.at(to);
            modules.insert(modules.begin(), graph_[to].module);
        }
        return modules;
    }

    /// For all that a vertex loads, the one before it on the shortest way there.
    std::map<std::size_t, std::size_t> parents_below(std::size_t from, bool doubtful_too) const {
        std::map<std::size_t, std::size_t> parents{{from, from}};
        for (std::deque<std::size_t> open{from}; !open.empty(); open.pop_front()) {
            const Vertex& vertex = graph_[open.front()];
            for (const std::size_t below : vertex.loads) {
                if (!doubtful_too && vertex.doubtful.contains(below)) continue;
                if (parents.emplace(below, open.front()).second) open.push_back(below);
            }
        }
        return parents;
    }

    std::vector<Vertex> graph_;
    std::vector<std::optional<std::set<std::size_t>>> closures_;
    std::unordered_map<std::string, int> versions_;
    std::set<std::pair<std::size_t, std::size_t>> reported_;
};

}  // namespace

std::vector<Conflict> find_conflicts(const Plan& plan, const resolve::ModuleTree& modules) {
    Search search(load_graph(plan, modules));
    std::vector<Conflict> conflicts;
    // Those to be built first: there a conflict can still be prevented.
    for (const bool build : {true, false}) {
        for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
            if (plan.nodes[index].package && plan.nodes[index].build == build) search.check(index, conflicts);
        }
    }
    return conflicts;
}

}  // namespace blocksmith::plan
