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
};

std::string family_of(const std::string& module) {
    return parent_path(resolve::short_name(module));
}

/// What loads what. The plan's nodes come first, at their own indices; then what only module files tell of.
std::vector<Vertex> load_graph(const Plan& plan, const resolve::ModuleTree& modules) {
    std::vector<Vertex> graph;
    std::unordered_map<std::string, std::size_t> indices;
    for (const Node& node : plan.nodes) {
        indices.emplace(node.module, graph.size());
        const bool from_file = !node.build && !node.external && node.run_needs.empty();
        graph.push_back({node.module, family_of(node.module), node.run_needs, from_file});
        // Which version an external module stands for is Lmod's choice, so it conflicts with none.
        if (node.external) graph.back().name = node.module;
    }
    if (std::none_of(plan.nodes.begin(), plan.nodes.end(), [](const Node& node) { return node.build; })) return graph;
    for (std::size_t index = 0; index < graph.size(); ++index) {
        if (!graph[index].from_file) continue;
        for (const std::string& module : modules.loads_of(graph[index].module)) {
            if (!contains(module, "/")) continue;
            const auto [entry, added] = indices.emplace(module, graph.size());
            if (added) graph.push_back({module, family_of(module), {}, true});
            graph[index].loads.push_back(entry->second);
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
        std::map<std::size_t, std::size_t> parents{{from, from}};
        for (std::deque<std::size_t> open{from}; !parents.contains(to); open.pop_front()) {
            for (const std::size_t below : graph_[open.front()].loads) {
                if (parents.emplace(below, open.front()).second) open.push_back(below);
            }
        }
        Strings modules{graph_[to].module};
        while (to != from) {
            to = parents[to];
            certain &= !graph_[to].from_file;
            modules.insert(modules.begin(), graph_[to].module);
        }
        return modules;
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
