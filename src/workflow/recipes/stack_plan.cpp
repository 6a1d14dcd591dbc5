#include "cluster/pins.hpp"
#include "engine/record/lineage.hpp"
#include "host/microarchitectures.hpp"
#include "plugins/missing_easyblock.hpp"
#include "plugins/registry.hpp"
#include "system/digest.hpp"
#include "system/errors.hpp"
#include "system/files.hpp"
#include "workflow/recipes/stack.hpp"
#include "workflow/resolving.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <tuple>
#include <utility>

namespace blocksmith::workflow {
namespace {

/// What rules need is slow the first time, and a second core is idle until the recipes are read. Whatever fails here
/// fails again where it is needed.
std::jthread prepare_for_rules(const Stack& stack) {
    if (stack.invocations.empty()) return {};
    const auto prepare = [configs = stack.invocations.front().installation.data("configs")] {
        catch_error([&] {
            host::Microarchitectures::of(configs);
            sha256_of_text({});
        });
    };
    std::jthread thread;
    catch_error([&] { thread = std::jthread(prepare); });
    return thread;
}

using Resolvers = std::vector<std::unique_ptr<resolve::Resolver>>;

std::string words_for(const Stack::Entry& entry) {
    if (!entry.reasons.empty()) return base_name(entry.recipes.front()) + " (a dependent)";
    return base_name(entry.recipes.front()) + " (" +
           (entry.position.file.empty() ? "command line" : "line " + std::to_string(entry.position.line)) + ")";
}

Strings compiled_hooks(const Settings& settings) {
    Strings files;
    for (const std::string& place : settings[setting::hooks]) {
        for (const std::string& file : is_directory(place) ? glob_paths(place, "*") : Strings{place}) {
            if (plugins::is_plugin_file(file)) files.push_back(real_path(file));
        }
    }
    return files;
}

constexpr const char* python_easyblocks = "its Python easyblocks";

/// "--include-easyblocks", `python_easyblocks`, or nothing if only those of other software differ.
std::string easyblock_difference(const resolve::Package& package, const Settings& left, const Settings& right) {
    Strings ours = left[setting::include_easyblocks], theirs = right[setting::include_easyblocks], others;
    std::ranges::sort(ours);
    std::ranges::sort(theirs);
    std::ranges::set_symmetric_difference(ours, theirs, std::back_inserter(others));
    const auto is_python = [](const std::string& file) { return file.ends_with(".py"); };
    if (others.empty() || !std::ranges::all_of(others, is_python)) return "--include-easyblocks";
    const std::string own =
        recipe::core::easyblock(package.recipe.parameters).text_or(plugins::easybuild_class_name(package.name));
    // A generic one may be what the package's own extends.
    const auto may_build_it = [&](const std::string& file) {
        const Strings classes = plugins::python_easyblocks({file}).keys();
        const auto is_for_software = [](const std::string& name) { return name.starts_with("EB_"); };
        return contains(classes, own) || std::ranges::none_of(classes, is_for_software);
    };
    return std::ranges::any_of(plugins::find_python_files(others), may_build_it) ? python_easyblocks : "";
}

/// What the other entry would build differently.
Strings disagreements(const resolve::Package& package, const Settings& chosen, const Settings& other,
                      const resolve::Resolver& chosen_resolver, const resolve::Resolver& others_resolver) {
    const std::vector<SettingKey> keys = differences(chosen, other);
    if (keys.empty()) return {};
    Strings names;
    for (const SettingKey key : keys) {
        if (!key->is(Trait::reaches_deps)) continue;
        names.push_back(key == setting::include_easyblocks ? easyblock_difference(package, chosen, other)
                                                           : "--" + key->name);
    }
    std::erase(names, "");
    if (compiled_hooks(chosen) != compiled_hooks(other)) names.emplace_back("--hooks");

    const std::string file = others_resolver.finder().find(package.name, base_name(package.install_subdir));
    const auto ours = chosen_resolver.kept(package.recipe.file, package.hidden);
    const auto theirs = others_resolver.kept(file.empty() ? package.recipe.file : file, package.hidden);
    std::vector<std::pair<std::string, std::string>> rules;
    std::ranges::set_symmetric_difference(cluster::applied_rules(*ours), cluster::applied_rules(*theirs),
                                          std::back_inserter(rules));
    for (const auto& [id, digest] : rules) add_once(names, "the rule " + id);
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

/// For each node, the first entry of each invocation that needs it without going through another entry.
std::vector<std::map<std::size_t, std::size_t>> entries_needing(const plan::Plan& plan, const Stack& stack) {
    std::vector<std::map<std::size_t, std::size_t>> needing(plan.nodes.size());
    for (std::size_t index = plan.nodes.size(); index-- > 0;) {
        const plan::Node& node = plan.nodes[index];
        if (!node.build) continue;
        if (node.requested) needing[index] = {{stack.entries[node.request].invocation, node.request}};
        for (const std::size_t need : node.needs) {
            for (const auto& [invocation, entry] : needing[index]) needing[need][invocation] = entry;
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
        const std::size_t chosen = stack.entries[node.request].invocation;
        for (const auto& [invocation, entry] : needing[index]) {
            const Strings names =
                disagreements(*node.package, stack.invocations[chosen].settings, stack.invocations[invocation].settings,
                              *resolvers[chosen], *resolvers[invocation]);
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
        // Easystacks name a newer easyblock for the one entry that needs it, and count on the first entry's winning.
        const Severity severity = std::get<2>(key) == python_easyblocks ? Severity::warning : Severity::error;
        Finding finding{severity, "entries-disagree", message, loser.position};
        for (const Stack::Entry* entry : {&winner, &loser})
            finding = with_waivers(finding, stack.invocations[entry->invocation].settings[setting::waive]);
        findings.push_back(std::move(finding));
    }
    return findings;
}

}  // namespace

StackPlan::StackPlan(Stack stack, plan::Options::Purpose purpose) : stack_(std::move(stack)) {
    const Scope scope = stack_.invocations.empty() ? Scope::named : stack_.invocations.front().scope;
    const std::jthread preparing = prepare_for_rules(stack_);
    if (scope == Scope::with_dependents) add_dependents(stack_);
    for (const Invocation& invocation : stack_.invocations)
        resolvers_.push_back(std::make_unique<resolve::Resolver>(resolve_options(invocation)));
    std::optional<engine::InstalledBuilds> builds;
    if (!resolvers_.empty()) builds.emplace(resolvers_.front()->modules());
    Errors errors;
    std::vector<plan::Request> requests;
    std::map<std::string, Stack::Entry> named;
    const bool is_command_line = stack_.entries.size() == 1 && stack_.entries.front().position.file.empty();
    const auto add_request = [&](const Stack::Entry& entry) {
        const resolve::Resolver& resolver = *resolvers_[entry.invocation];
        Strings operands = entry.recipes;
        if (!is_command_line) {
            operands = {locate_entry(entry.recipes.front(), entry, resolver)};
            const std::string module = resolver.kept(operands.front(), resolver.options().hidden)->module;
            if (const Stack::Entry& first = named.emplace(module, entry).first->second;
                first.invocation != entry.invocation) {
                throw Error::input(module + " is named twice, with different options", entry.position)
                    .with_context("first as " + words_for(first))
                    .with_suggestion("a run builds a module once: merge the two entries");
            }
        }
        requests.push_back({&resolver, operands, plan_options(stack_.invocations[entry.invocation], purpose, *builds)});
        if (scope != Scope::named) requests.back().options.rebuild = true;
    };
    for (const Stack::Entry& entry : std::exchange(stack_.entries, {})) {
        if (errors.attempt([&] { add_request(entry); })) stack_.entries.push_back(entry);
    }
    if (!requests.empty()) errors.attempt([&] { plan_ = plan::make_plan(requests); });
    for (plan::Node& node : plan_.nodes) {
        invocations_[node.module] = stack_.entries[node.request].invocation;
        if (node.requested) node.reasons = stack_.entries[node.request].reasons;
    }
    append(plan_.findings, find_changed_dependents(plan_, stack_));
    plan_.findings.insert(plan_.findings.begin(), stack_.findings.begin(), stack_.findings.end());
    if (stack_.invocations.size() > 1)
        errors.attempt([&] { append(plan_.findings, find_disagreements(plan_, stack_, resolvers_)); });
    for (const Finding& finding : plan_.findings) {
        if (finding.severity != Severity::error || purpose == plan::Options::Purpose::check) continue;
        errors.add(
            Error::input(finding.message, finding.position).with_suggestion("--waive=" + finding.id + " goes on"));
    }
    errors.throw_if_any();
    if (scope == Scope::only_dependencies) plan::keep_only_dependencies(plan_);
    if (builds) add_rebuilt_dependencies(purpose, *builds);
}

void StackPlan::add_rebuilt_dependencies(plan::Options::Purpose purpose, engine::InstalledBuilds& builds) {
    for (plan::Node& node : plan_.nodes) {
        if (node.state == plan::State::missing || (purpose != plan::Options::Purpose::list && !node.requested))
            continue;
        append(node.changes, builds.changes_below(node.module));
        if (!node.changes.empty()) node.state = plan::State::changed;
    }
}

void StackPlan::continue_rebuilds() {
    workflow::continue_rebuilds(plan_,
                                [&](const std::string& module) -> const Invocation& { return invocation_of(module); });
}

engine::Job StackPlan::job_for(const resolve::Package& package, const host::Host& host) const {
    return workflow::job_for(package, invocation_of(package.module), resolver_of(package.module), host);
}

}  // namespace blocksmith::workflow
