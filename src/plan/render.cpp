#include "plan/render.hpp"

#include "system/lists.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::plan {
namespace {

struct TreeWriter {
    const Plan& plan;
    std::vector<bool> shown;
    std::string text;

    void write(std::size_t index, const std::string& indent, bool build_only) {
        const Node& node = plan.nodes[index];
        const bool folded = shown[index] && !node.needs.empty();
        shown[index] = true;
        text.append(node.module).append(" (").append(enum_name(node.state));
        if (node.cache && node.cache->restored_from) text.append(", cached");
        text.append(build_only ? ", build only" : "").append(folded ? ", see above" : "").append(")\n");
        if (folded) return;
        for (const std::size_t need : node.needs) {
            const bool last = need == node.needs.back();
            text.append(indent).append(last ? "`- " : "|- ");
            write(need, indent + (last ? "   " : "|  "), !contains(node.run_needs, need));
        }
    }
};

std::string dot_text(const std::string& text) {
    return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

}  // namespace

Value to_value(const Plan& plan) {
    List modules;
    for (const Node& node : plan.nodes) {
        Strings needs;
        for (const std::size_t need : node.needs) needs.push_back(plan.nodes[need].module);
        modules.emplace_back(Dict{{"module", node.module},
                                  {"file", node.package ? Value(node.package->recipe.file) : Value()},
                                  {"state", enum_name(node.state)},
                                  {"changes", node.changes},
                                  {"requested", node.requested},
                                  {"external", node.external},
                                  {"needs", needs}});
        if (!node.reasons.empty()) modules.back().set("rebuilt_because", node.reasons);
        if (node.cache) modules.back().set("cache", encode(node.cache));
    }
    return Dict{{"modules", std::move(modules)}, {"findings", encode(plan.findings)}};
}

std::string to_tree(const Plan& plan) {
    TreeWriter writer{plan, std::vector<bool>(plan.nodes.size())};
    std::vector<bool> is_needed(plan.nodes.size());
    for (const Node& node : plan.nodes) {
        for (const std::size_t need : node.needs) is_needed[need] = true;
    }
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
        if (plan.nodes[index].requested || !is_needed[index]) writer.write(index, "", false);
    }
    return std::move(writer.text);
}

std::string to_graphviz(const Plan& plan) {
    std::string text = "digraph plan {\n  node [shape=box, style=filled];\n";
    for (const Node& node : plan.nodes) {
        const char* colour = node.state == State::missing   ? "white"
                             : node.state == State::changed ? "gold"
                                                            : "palegreen";
        text.append("  ").append(dot_text(node.module)).append(" [fillcolor=").append(colour);
        text.append(node.requested ? ", penwidth=3];\n" : "];\n");
        for (const std::size_t need : node.needs) {
            text.append("  ").append(dot_text(node.module)).append(" -> ").append(dot_text(plan.nodes[need].module));
            text.append(contains(node.run_needs, need) ? ";\n" : " [style=dashed];\n");
        }
    }
    return text + "}\n";
}

}  // namespace blocksmith::plan
