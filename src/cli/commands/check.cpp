#include "cli/call/changes.hpp"
#include "cli/call/resolving.hpp"
#include "cli/call/stack.hpp"
#include "cli/commands/commands.hpp"
#include "cli/terminal/output.hpp"
#include "schedule/explaining/checking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace blocksmith::cli {
namespace {

void add_dependencies(const Invocation& invocation, const resolve::Resolver& resolver, Strings& files) {
    const plan::Options options = plan::options_from(invocation.settings, plan::Options::Purpose::check);
    std::set<std::string> listed;
    for (const std::string& file : files) listed.insert(absolute_path(file));
    for (const std::string& file : Strings(files)) {
        plan::Plan plan;
        catch_error([&] { plan = plan::make_plan(resolver, {file}, options); });  // checking the file reports it
        for (const plan::Node& node : plan.nodes) {
            if (node.package && listed.insert(absolute_path(node.package->recipe.file)).second)
                files.push_back(node.package->recipe.file);
        }
    }
}

struct Checked {
    Findings findings;
    std::set<std::string> told;  ///< a fault in a dependency comes up with each recipe that needs it
    std::size_t recipes = 0;
    std::size_t buildable = 0;
    schedule::Coverage coverage;

    void add(const Findings& found) {
        for (const Finding& finding : found) {
            if (told.insert(finding.render()).second) findings.push_back(finding);
        }
    }
};

void check_files(const Strings& files, const Invocation& call, const resolve::Resolver& resolver, Checked& checked) {
    const host::Host host = target_host(call);
    const auto make_job = [&](const resolve::Package& package) { return job_for(package, call, resolver, host); };
    checked.recipes += files.size();
    const auto [findings, support] = schedule::check_recipes(files, resolver, worker_setup_of(call), make_job, relay);
    for (const Findings& found : findings) {
        checked.buildable += has_error(found) ? 0 : 1;
        checked.add(found);
    }
    checked.coverage.add(support, files.size());
}

Checked check_operands(const Invocation& invocation) {
    const resolve::Resolver resolver(resolve_options(invocation));
    Strings files;
    Checked checked;
    for (const std::string& operand : invocation.operands) {
        const auto error = catch_error([&] {
            for (std::string& file : resolver.finder().locate_all({operand})) files.push_back(std::move(file));
        });
        if (error) checked.add({schedule::as_finding(*error, "unreadable-recipe", operand)});
    }
    if (invocation.settings.flag("robot")) add_dependencies(invocation, resolver, files);
    check_files(files, invocation, resolver, checked);
    return checked;
}

/// The graph is judged as a whole, since one entry may provide what another needs.
Checked check_stack(const Invocation& invocation) {
    Checked checked;
    Stack stack;
    if (const auto error = catch_error([&] { stack = read_stack(invocation); })) {
        checked.add({schedule::as_finding(*error, "unreadable-stack", "")});
        return checked;
    }
    checked.add(stack.findings);
    std::optional<StackPlan> planned;
    const bool robot = invocation.settings.flag("robot");
    const auto failure = catch_error(
        [&] { planned.emplace(stack, robot ? plan::Options::Purpose::list : plan::Options::Purpose::check); });
    for (std::size_t index = 0; index < stack.calls.size(); ++index) {
        Invocation call = stack.calls[index];
        const resolve::Resolver resolver(resolve_options(call));
        Strings files;
        for (const Stack::Entry& entry : stack.entries) {
            if (entry.call != index) continue;
            const auto error =
                catch_error([&] { files.push_back(locate_entry(entry.recipes.front(), entry, resolver)); });
            if (error) checked.add({schedule::as_finding(*error, "unreadable-recipe", entry.recipes.front())});
        }
        if (planned && call.settings.flag("robot")) {
            for (const plan::Node& node : planned->plan().nodes) {
                if (node.package && !node.requested && stack.entries[node.request].call == index)
                    files.push_back(node.package->recipe.file);
            }
        }
        call.settings.assign("robot", "false", "stack");
        check_files(files, call, resolver, checked);
    }
    if (planned) checked.add(planned->plan().findings);
    const auto is_told = [&](const Finding& finding) {
        return failure && finding.message.starts_with(failure->message);
    };
    if (failure && std::none_of(checked.findings.begin(), checked.findings.end(), is_told))
        checked.add({schedule::as_finding(*failure, "unresolved-dependencies", "")});
    return checked;
}

List ranking_of(const schedule::Coverage& coverage) {
    List ranking;
    for (const auto& [name, blocked] : coverage.ranking())
        ranking.emplace_back(Dict{{"easyblock", name}, {"blocks", blocked.recipes}, {"blocks_alone", blocked.alone}});
    return ranking;
}

void tell_what_dependencies_lack(const schedule::Coverage& coverage) {
    constexpr std::size_t most_shown = 15;
    if (coverage.native_with_dependencies < coverage.native)
        tell(fmt::format("natively with all their dependencies: {}", coverage.native_with_dependencies));
    const auto ranking = coverage.ranking();
    if (!ranking.empty()) tell("missing easyblocks, by the recipes that they block (and that lack no other):");
    for (std::size_t rank = 0; rank < std::min(ranking.size(), most_shown); ++rank) {
        const auto& [name, blocked] = ranking[rank];
        tell(fmt::format("{:7}  {} ({})", blocked.recipes, name, blocked.alone));
    }
    if (ranking.size() > most_shown)
        tell(fmt::format("  and {} more, which --json lists", ranking.size() - most_shown));
}

ExitStatus run_check(const Invocation& invocation) {
    const Checked checked = names_stack(invocation) ? check_stack(invocation) : check_operands(invocation);
    const Findings& findings = checked.findings;
    if (invocation.settings.flag("json")) {
        print_json(Dict{{"findings", values_of(findings)},
                        {"recipes", checked.recipes},
                        {"buildable", checked.buildable},
                        {"native", checked.coverage.native},
                        {"native_with_dependencies", checked.coverage.native_with_dependencies},
                        {"missing_easyblocks", ranking_of(checked.coverage)}});
    } else {
        for (const Finding& finding : findings) print_line(painted_labels(finding.render()));
        const auto count = [&](Severity severity) {
            return std::count_if(findings.begin(), findings.end(),
                                 [&](const Finding& each) { return each.severity == severity; });
        };
        tell(fmt::format("{} of {} recipes can be built, {} natively; errors: {}, warnings: {}, notes: {}",
                         checked.buildable, checked.recipes, checked.coverage.native, count(Severity::error),
                         count(Severity::warning), count(Severity::note)));
        tell_what_dependencies_lack(checked.coverage);
    }
    return has_error(findings) ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace

CommandSpec check_command() {
    return {
        "check",
        "RECIPE-OR-FOLDER...",
        "Find mistakes and incompatibilities in recipes, before any build",
        "Each recipe is planned to its end, as by explain. With --robot its dependencies are checked too.\n"
        "It counts those that need no EasyBuild, also for a dependency, and ranks the easyblocks that are missing.\n"
        "The exit status is 1 if there is an error; --waive=ID turns a finding into a note.\n\n"
        "  blocksmith check site/recipes --host zen2",
        {},
        run_with_changes<run_check>,
        "Places,Dependencies,Trying,Hardware,waive,enforce-checksums,fallback-to-easybuild,from-pr,repo"};
}

}  // namespace blocksmith::cli
