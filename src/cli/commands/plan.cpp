#include "cli/commands/commands.hpp"
#include "cli/commands/scope.hpp"
#include "plan/render.hpp"
#include "schedule/explaining/easyblock_names.hpp"
#include "schedule/explaining/missing_easyblocks.hpp"
#include "store/recovery.hpp"
#include "system/wording.hpp"
#include "workflow/recipes/cache_outlooks.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/resolving.hpp"

#include <algorithm>
#include <future>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec tree{"tree", nullptr, "Show who needs what, from each named recipe down"};
constexpr OptionSpec graphviz{"graphviz", nullptr, "Print the graph in Graphviz's language"};
}  // namespace option
namespace {

void add_cache_verdicts(plan::Plan& plan, const workflow::StackPlan& planned, const Invocation& invocation) {
    if (!uses_cache(planned)) return;
    const engine::CacheOutlooks outlooks = cache_outlooks(planned, invocation, target_host(invocation));
    const auto if_any = [](const std::string& text) { return text.empty() ? std::nullopt : std::optional(text); };
    for (plan::Node& node : plan.nodes) {
        if (!outlooks.contains(node.module)) continue;
        const engine::CacheOutlook& outlook = outlooks.at(node.module);
        node.cache = {if_any(outlook.key), if_any(outlook.from), outlook.why_not};
        for (const std::string& refusal : outlook.refusals) {
            plan.findings.push_back(
                with_waivers({Severity::warning, "cache-entry-refused", refusal}, invocation.settings[setting::waive]));
        }
    }
}

Strings cache_lines(const plan::CacheVerdict& verdict) {
    if (verdict.restored_from) return {"would be restored from " + *verdict.restored_from};
    Strings lines = abridged(verdict.why_not, 6);
    for (std::string& line : lines) line.insert(0, "not from the cache: ");
    return lines.empty() ? Strings{"not in the cache"} : lines;
}

void print_planned(const plan::Plan& plan) {
    std::vector<Strings> rows;
    for (const plan::Node& node : plan.nodes) {
        const std::string origin = node.package    ? node.package->recipe.file
                                   : node.external ? "(external)"
                                                   : "(no recipe)";
        rows.push_back({painted_state(enum_name(node.state)), node.module, origin});
        for (const std::string& change : node.changes) rows.push_back({"", "", "- " + change});
        for (const std::string& reason : node.reasons) rows.push_back({"", "", "- " + reason});
        for (const std::string& line : node.cache ? cache_lines(*node.cache) : Strings())
            rows.push_back({"", "", "- " + line});
    }
    print_table(rows);
    const auto missing = std::ranges::count(plan.nodes, plan::State::missing, &plan::Node::state);
    const auto cached =
        std::ranges::count_if(plan.nodes, [](const auto& node) { return node.cache && node.cache->restored_from; });
    const auto rebuilt = std::ranges::count_if(plan.nodes, [](const auto& node) { return !node.reasons.empty(); });
    tell(std::to_string(missing) + " of " + std::to_string(plan.nodes.size()) + " missing" +
         (cached == 0 ? "" : "; " + std::to_string(cached) + " would be restored") +
         (rebuilt == 0 ? "" : "; " + std::to_string(rebuilt) + " would be rebuilt as installed"));
}

ExitStatus run_plan(const Invocation& given, const Options& options) {
    const Invocation invocation = with_revisions_and_tries(with_scope(given, options));
    const bool json = invocation.settings[setting::json];
    const bool tree = options.has(option::tree);
    const bool graphviz = options.has(option::graphviz);
    if (int{json} + int{tree} + int{graphviz} > 1) throw Error::input("give only one of --json, --tree and --graphviz");
    if (options.has(option::dump_env_script)) {
        if (tree || graphviz) throw Error::input("--dump-env-script prints a script, not a graph");
        return print_environment_scripts(invocation);
    }

    for (const std::string& line : store::describe_unfinished_changes(invocation.settings.software_path())) tell(line);
    // Loading a site's plugins takes a worker, so it happens meanwhile.
    auto catalog =
        std::async(std::launch::async, schedule::easyblock_outlines, worker_setup_of(invocation), relay(invocation));
    const workflow::StackPlan planned(read_stack(invocation), plan::Options::Purpose::list);
    plan::Plan plan = planned.plan();
    append(plan.findings, schedule::find_lacking(plan, invocation.settings, [&] { return catalog.get(); }));
    add_cache_verdicts(plan, planned, invocation);
    invocation.tell(plan.findings);
    if (json) {
        print_json(to_value(plan));
    } else if (tree || graphviz) {
        print(tree ? to_tree(plan) : to_graphviz(plan));
    } else {
        print_planned(plan);
    }
    return ExitStatus::done;
}

}  // namespace

const CommandSpec plan_command{
    "plan",
    "RECIPE...",
    "List recipes and all their dependencies in build order, with their state",
    "A module is missing, installed, or changed: installed from another recipe than today's,\n"
    "or built against a module that has since been rebuilt differently.\n"
    "A RECIPE that ends in .yml or .yaml is a stack file.\n\n"
    "  blocksmith plan --robot-paths=easyconfigs HPL-2.3-foss-2023a.eb\n"
    "  blocksmith plan --graphviz hello-1.0.toml | dot -Tsvg > plan.svg",
    {option::tree, option::graphviz, option::rebuild_dependents, option::only_deps, option::dump_env_script},
    with_dry_hooks<run_plan>,
    "Paths,Dependencies,Trying other "
    "versions,Hardware,build-cache,cache-trusted-keys,module-naming-scheme,from-pr,repo"};

}  // namespace blocksmith::cli
