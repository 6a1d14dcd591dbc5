#include "cli/commands/commands.hpp"
#include "cli/eb/actions.hpp"
#include "plan/render.hpp"
#include "system/files.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/recipes/stack.hpp"

#include <algorithm>

namespace blocksmith::cli::eb {
namespace {

using plan::Node;
using workflow::Stack;
using Indices = std::vector<std::size_t>;

Stack stack_of(const Invocation& given) {
    Invocation invocation = with_revisions_and_tries(given);
    // A conflict does not keep EasyBuild from listing a graph.
    Strings waived = invocation.settings[setting::waive];
    waived.emplace_back("version-conflict");
    invocation.settings.assign_items(setting::waive, waived, "listing");
    return read_stack(invocation);
}

/// The graph of an invocation. Unless it `needs_all`, dependencies may have neither a recipe nor a module.
struct Graph {
    Graph(const Invocation& invocation, bool needs_all)
        : stack(stack_of(invocation)),
          planned(stack, needs_all ? plan::Options::Purpose::list : plan::Options::Purpose::check),
          plan(planned.plan()) {
        invocation.tell(stack.findings);
        Strings stems;
        for (const Stack::Entry& entry : stack.entries) {
            for (const std::string& recipe : entry.recipes) stems.push_back(stem_of(recipe));
        }
        for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
            if (plan.nodes[index].requested) named.push_back(index);
        }
        std::ranges::stable_sort(named, {}, [&](std::size_t index) {
            return std::ranges::find(stems, stem_of(plan.nodes[index].package->recipe.file));
        });
    }

    static std::string stem_of(const std::string& file) {
        return base_name(recipe::is_recipe_file(file) ? file.substr(0, file.rfind('.')) : file);
    }

    Stack stack;
    workflow::StackPlan planned;
    const plan::Plan& plan;
    Indices named;  ///< in the order of the operands
};

Indices needs_with_toolchain_last(const plan::Plan& plan, const Node& node) {
    Indices needs = node.needs;
    std::erase_if(needs, [&](std::size_t need) { return plan.nodes[need].external; });
    std::stable_partition(needs.begin(), needs.end(), [&](std::size_t need) {
        return !node.package || !node.package->toolchain_module ||
               plan.nodes[need].module != node.package->toolchain_module->module;
    });
    return needs;
}

// Scripts compare these listings, so they have EasyBuild's order. It grows a waiting list from the named recipes, by
// one need of each waiting recipe a round, and prints a recipe once nothing holds it back.
Indices listing_order(const Graph& graph) {
    const std::vector<Node>& nodes = graph.plan.nodes;
    std::vector<Indices> open;
    open.reserve(nodes.size());
    for (const Node& node : nodes) open.push_back(needs_with_toolchain_last(graph.plan, node));
    constexpr std::size_t never = SIZE_MAX;
    Indices joined_in(nodes.size(), never), waiting = graph.named, order;
    std::vector<bool> is_listed(nodes.size());
    for (const std::size_t index : waiting) joined_in[index] = 0;
    const auto list_if_free = [&](std::size_t index) {
        std::erase_if(open[index], [&](std::size_t need) { return is_listed[need]; });
        if (!open[index].empty()) return false;
        is_listed[index] = true;
        order.push_back(index);
        return true;
    };
    for (std::size_t round = 1; !waiting.empty(); ++round) {
        for (std::size_t before = never; before != order.size();) {
            before = order.size();
            Indices rest;
            for (const std::size_t index : waiting) {
                if (!list_if_free(index)) rest.push_back(index);
            }
            waiting = std::move(rest);
        }
        for (const std::size_t index : Indices(waiting)) {
            const auto need =
                std::ranges::find_if(open[index], [&](std::size_t each) { return joined_in[each] >= round; });
            if (need == open[index].end()) continue;
            if (joined_in[*need] == never) waiting.push_back(*need);
            joined_in[*need] = round;
            if (!nodes[*need].package) open[index].erase(need);
        }
    }
    return order;
}

// In a hierarchy: "Compiler/GCC/12.3.0 | zlib/1.3".
std::string module_text(const Node& node) {
    if (!node.package || node.package->placement.level.empty()) return node.module;
    return node.package->placement.level + " | " + node.package->short_name();
}

std::string file_of(const Node& node) {
    return node.package ? absolute_path(node.package->recipe.file) : "";
}

char status_of(const Node& node, const Invocation& invocation, bool is_terse) {
    if (node.state == plan::State::missing) return is_terse ? '-' : ' ';
    if (!node.requested || !invocation.settings[setting::rebuild]) return 'x';
    // --force is these two together.
    const Settings& settings = invocation.settings;
    return settings[setting::ignore_osdeps] &&
                   settings.origin(setting::ignore_osdeps) == settings.origin(setting::rebuild)
               ? 'F'
               : 'R';
}

ExitStatus print_as_json(const Graph& graph) {
    print_json(to_value(graph.plan));
    return ExitStatus::done;
}

}  // namespace

std::string shared_folder(const Strings& paths, const std::string& variable) {
    if (paths.empty()) return "";
    std::string folder = parent_path(paths.front());
    for (const std::string& path : paths) {
        while (!is_within(path, folder) && folder != parent_path(folder)) folder = parent_path(folder);
    }
    return folder.size() > 2 * variable.size() ? folder : "";
}

ExitStatus dry_run(const Invocation& invocation, const Options& options) {
    const bool robot = invocation.settings[setting::robot];
    const Graph graph(invocation, robot);
    if (invocation.settings[setting::json]) return print_as_json(graph);
    const Indices order = robot ? listing_order(graph) : graph.named;
    Strings files;
    for (const std::size_t index : order) files.push_back(file_of(graph.plan.nodes[index]));
    std::erase(files, "");
    const bool is_terse = options.has(option::terse);
    const std::string folder = options.has(option::dry_run) ? "" : shared_folder(files, "CFGS");
    if (!is_terse) {
        print_line(std::string("Dry run: printing build status of easyconfigs") + (robot ? " and dependencies" : ""));
        if (!folder.empty()) print_line("CFGS=" + folder);
    }
    for (const std::size_t index : order) {
        const Node& node = graph.plan.nodes[index];
        const std::string status(1, status_of(node, graph.planned.invocation_of(node.module), is_terse));
        const std::string file = file_of(node);
        const std::string shown = file.empty()     ? "(no easyconfig file found)"
                                  : folder.empty() ? file
                                                   : "$CFGS" + file.substr(folder.size());
        if (!is_terse) print_line(join({" * [", status, "] ", shown, " (module: ", module_text(node), ")"}, ""));
        if (is_terse && !file.empty()) print_line(join({status, file}, " "));
    }
    return ExitStatus::done;
}

ExitStatus missing_modules(const Invocation& invocation, const Options& options) {
    const Graph graph(invocation, true);
    if (invocation.settings[setting::json]) return print_as_json(graph);
    const Indices order = listing_order(graph);
    const bool is_terse = options.has(option::terse);
    Strings lines;
    for (const std::size_t index : order) {
        const Node& node = graph.plan.nodes[index];
        if (node.state != plan::State::missing) continue;
        const std::string name = base_name(file_of(node));
        lines.push_back(is_terse ? name : "* " + module_text(node) + " (" + name + ")");
    }
    if (is_terse) {
        print_line(join(lines, "\n"));
    } else if (lines.empty()) {
        print("\nNo missing modules!\n\n");
    } else {
        print("\n" + std::to_string(lines.size()) + " out of " + std::to_string(order.size()) +
              " required modules missing:\n\n" + join(lines, "\n") + "\n\n");
    }
    return ExitStatus::done;
}

ExitStatus extended_dry_run(const Invocation& invocation, const Options& options) {
    const Graph graph(invocation, false);
    for (const Node& node : graph.plan.nodes) {
        if (!node.requested && !(node.build && invocation.settings[setting::robot])) continue;
        Invocation each = graph.planned.invocation_of(node.module);
        // The pull requests' files are in the settings by now.
        each.settings.reset_all(Trait::from_forge);
        each.settings.assign_items(setting::robot_paths, graph.planned.resolver_of(node.module).options().recipe_paths,
                                   "listing");
        each.operands = {file_of(node)};
        explain_command.run(each, options);
    }
    return ExitStatus::done;
}

ExitStatus check_conflicts(const Invocation& invocation, const Options&) {
    Findings conflicts = Graph(invocation, true).plan.findings;
    std::erase_if(conflicts, [](const Finding& finding) { return finding.id != "version-conflict"; });
    for (Finding& conflict : conflicts) conflict.severity = Severity::error;
    invocation.tell(conflicts);
    if (invocation.settings[setting::json]) {
        print_json(Dict{{"findings", encode(conflicts)}});
    } else if (conflicts.empty()) {
        print_line("No conflicts detected!");
    }
    return conflicts.empty() ? ExitStatus::done : ExitStatus::failed;
}

ExitStatus dependency_graph(const Invocation& invocation, const Options& options) {
    const std::string file = options.text(option::dep_graph);
    if (!file.ends_with(".dot") && !file.ends_with(".gv"))
        throw Error::input("--dep-graph writes .dot or .gv files")
            .with_suggestion("Graphviz's dot makes pictures of them");
    write_file(file, to_graphviz(Graph(invocation, true).plan));
    tell("wrote " + file);
    return ExitStatus::done;
}

}  // namespace blocksmith::cli::eb
