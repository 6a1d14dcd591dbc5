#include "cli/building/rebuilds.hpp"
#include "cli/call/resolving.hpp"
#include "cli/call/stack.hpp"
#include "plugins/registry.hpp"
#include "settings/overrides.hpp"
#include "system/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace blocksmith::cli {
namespace {

using Resolvers = std::vector<std::unique_ptr<resolve::Resolver>>;

std::string words_for(const Stack::Entry& entry) {
    return base_name(entry.recipes.front()) + " (" +
           (entry.position.file.empty() ? "command line" : "line " + std::to_string(entry.position.line)) + ")";
}

/// Whether a setting can change what is installed for a package that no entry names, in a way that resolving it does
/// not show.
bool bears_on_dependencies(const std::string& name) {
    static const Strings others = split_words(
        "rebuild set-default-module parallel buildpath sourcepath force-download cleanup-builddir accept-eula-for "
        "robot-paths hooks disable-rules waive ignore-osdeps private-rebuild source-mirrors http-header-fields-urlpat");
    return !contains(others, name) &&
           !contains(Strings{"Dependencies", "Partial builds", "Slurm", "Pull requests"}, find_setting(name)->group);
}

Strings compiled_hooks(const Settings& settings) {
    Strings files;
    for (const std::string& place : settings.list("hooks")) {
        for (const std::string& file : is_directory(place) ? glob_paths(place, "*") : Strings{place}) {
            if (plugins::is_plugin_file(file)) files.push_back(real_path(file));
        }
    }
    return files;
}

/// The id and digest of each.
std::set<std::pair<std::string, std::string>> rules_of(const resolve::Package& package) {
    std::set<std::pair<std::string, std::string>> rules;
    for (const Value& effect : package.edits["effects"].items())
        rules.emplace(effect["rule"].as_text(), effect["digest"].as_text());
    return rules;
}

/// What the other entry would build differently.
Strings disagreements(const resolve::Package& package, const Settings& chosen, const Settings& other,
                      const resolve::Resolver& chosen_resolver, const resolve::Resolver& others_resolver) {
    Strings names = differing_settings(chosen, other);
    if (names.empty()) return {};
    std::erase_if(names, [](const std::string& name) { return !bears_on_dependencies(name); });
    if (compiled_hooks(chosen) != compiled_hooks(other)) names.emplace_back("hooks");
    for (std::string& name : names) name.insert(0, "--");

    const std::string file = others_resolver.finder().find(package.name, base_name(package.install_subdir));
    const auto ours = chosen_resolver.kept(package.recipe.file, package.hidden);
    const auto theirs = others_resolver.kept(file.empty() ? package.recipe.file : file, package.hidden);
    std::vector<std::pair<std::string, std::string>> rules;
    std::ranges::set_symmetric_difference(rules_of(*ours), rules_of(*theirs), std::back_inserter(rules));
    for (const auto& [id, digest] : rules) {
        if (!contains(names, "the rule " + id)) names.push_back("the rule " + id);
    }
    const auto differ_in = [&](const resolve::Dependencies resolve::Package::*list) {
        return resolve::modules_of(*ours.*list) != resolve::modules_of(*theirs.*list);
    };
    if (!file.empty() && try_read_file(file) != try_read_file(package.recipe.file)) {
        names.emplace_back("the recipe");
    } else if (differ_in(&resolve::Package::dependencies) || differ_in(&resolve::Package::build_dependencies)) {
        names.emplace_back("its dependencies");
    }
    return names;
}

/// For each node, the first entry of each call that needs it without going through another entry.
std::vector<std::map<std::size_t, std::size_t>> entries_needing(const plan::Plan& plan, const Stack& stack) {
    std::vector<std::map<std::size_t, std::size_t>> needing(plan.nodes.size());
    for (std::size_t index = plan.nodes.size(); index-- > 0;) {
        const plan::Node& node = plan.nodes[index];
        if (!node.build) continue;
        if (node.requested) needing[index] = {{stack.entries[node.request].call, node.request}};
        for (const std::size_t need : node.needs) {
            for (const auto& [call, entry] : needing[index]) needing[need][call] = entry;
        }
    }
    return needing;
}

Findings find_disagreements(const plan::Plan& plan, const Stack& stack, const Resolvers& resolvers) {
    const auto needing = entries_needing(plan, stack);
    std::map<std::tuple<std::size_t, std::size_t, std::string>, Strings> modules;
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
        const plan::Node& node = plan.nodes[index];
        if (!node.build || node.requested) continue;
        const std::size_t chosen = stack.entries[node.request].call;
        for (const auto& [call, entry] : needing[index]) {
            const Strings names = disagreements(*node.package, stack.calls[chosen].settings, stack.calls[call].settings,
                                                *resolvers[chosen], *resolvers[call]);
            if (!names.empty()) modules[{node.request, entry, join(names, ", ")}].push_back(node.module);
        }
    }
    Findings findings;
    for (const auto& [key, shared] : modules) {
        const Stack::Entry& winner = stack.entries[std::get<0>(key)];
        const Stack::Entry& loser = stack.entries[std::get<1>(key)];
        const std::string message = fmt::format(
            "{} and {} both need {}, but differ in {}. To choose, give a shared dependency an entry of its own",
            words_for(winner), words_for(loser), join(shared, ", "), std::get<2>(key));
        Finding finding{Severity::error, "entries-disagree", message, loser.position};
        for (const Stack::Entry* entry : {&winner, &loser})
            finding = with_waivers(finding, stack.calls[entry->call].settings.list("waive"));
        findings.push_back(std::move(finding));
    }
    return findings;
}

}  // namespace

StackPlan::StackPlan(Stack stack, plan::Options::Purpose purpose) : stack_(std::move(stack)) {
    for (const Invocation& call : stack_.calls)
        resolvers_.push_back(std::make_unique<resolve::Resolver>(resolve_options(call)));
    std::vector<plan::Request> requests;
    std::map<std::string, const Stack::Entry*> named;
    for (const Stack::Entry& entry : stack_.entries) {
        const resolve::Resolver& resolver = *resolvers_[entry.call];
        requests.push_back({&resolver, entry.recipes, plan_options(stack_.calls[entry.call], purpose)});
        if (stack_.entries.size() == 1 && entry.position.file.empty()) continue;
        const std::string file = locate_entry(entry.recipes.front(), entry, resolver);
        requests.back().operands = {file};
        const std::string module = resolver.kept(file, resolver.options().hidden)->module;
        const Stack::Entry& first = *named.emplace(module, &entry).first->second;
        if (first.call == entry.call) continue;
        throw Error::input(module + " is named twice, with different options", entry.position)
            .with_context("first as " + words_for(first))
            .with_suggestion("a run builds a module once: merge the two entries");
    }
    plan_ = plan::make_plan(requests);
    for (const plan::Node& node : plan_.nodes) calls_[node.module] = stack_.entries[node.request].call;
    plan_.findings.insert(plan_.findings.begin(), stack_.findings.begin(), stack_.findings.end());
    for (Finding& finding : stack_.calls.size() > 1 ? find_disagreements(plan_, stack_, resolvers_) : Findings())
        plan_.findings.push_back(std::move(finding));
    for (const Finding& finding : plan_.findings) {
        if (finding.severity != Severity::error || purpose == plan::Options::Purpose::check) continue;
        throw Error::input(finding.message, finding.position).with_suggestion("--waive=" + finding.id + " goes on");
    }
}

void StackPlan::continue_rebuilds() {
    cli::continue_rebuilds(plan_, [&](const std::string& module) -> const Invocation& { return call_of(module); });
}

engine::Job StackPlan::job_for(const resolve::Package& package, const host::Host& host) const {
    return cli::job_for(package, call_of(package.module), resolver_of(package.module), host);
}

}  // namespace blocksmith::cli
