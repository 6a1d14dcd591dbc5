#include "workflow/recipes/checking.hpp"

#include "schedule/explaining/checking.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/recipes/stack.hpp"
#include "workflow/resolving.hpp"

#include <algorithm>

namespace blocksmith::workflow {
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

void check_files(const Strings& files, const Invocation& invocation, const resolve::Resolver& resolver,
                 Checked& checked) {
    const host::Host host = target_host(invocation);
    const auto make_job = [&](const resolve::Package& package) { return job_for(package, invocation, resolver, host); };
    checked.recipes += files.size();
    const auto [findings, support] =
        schedule::check_recipes(files, resolver, worker_setup_of(invocation), make_job, relay(invocation));
    for (const Findings& found : findings) {
        checked.buildable += has_error(found) ? 0 : 1;
        checked.add(found);
    }
    checked.coverage.add(support, files.size());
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
    const bool robot = invocation.settings[setting::robot];
    const auto failure = catch_error(
        [&] { planned.emplace(stack, robot ? plan::Options::Purpose::list : plan::Options::Purpose::check); });
    for (std::size_t index = 0; index < stack.invocations.size(); ++index) {
        Invocation own = stack.invocations[index];
        const resolve::Resolver resolver(resolve_options(own));
        Strings files;
        for (const Stack::Entry& entry : stack.entries) {
            if (entry.invocation != index) continue;
            const auto error =
                catch_error([&] { files.push_back(locate_entry(entry.recipes.front(), entry, resolver)); });
            if (error) checked.add({schedule::as_finding(*error, "unreadable-recipe", entry.recipes.front())});
        }
        if (planned && own.settings[setting::robot]) {
            for (const plan::Node& node : planned->plan().nodes) {
                if (node.package && !node.requested && stack.entries[node.request].invocation == index)
                    files.push_back(node.package->recipe.file);
            }
        }
        own.settings.assign(setting::robot, "false", "stack");
        check_files(files, own, resolver, checked);
    }
    if (planned) checked.add(planned->plan().findings);
    const auto is_told = [&](const Finding& finding) {
        return failure && finding.message.starts_with(failure->message);
    };
    if (failure && std::ranges::none_of(checked.findings, is_told))
        checked.add({schedule::as_finding(*failure, "unresolved-dependencies", "")});
    return checked;
}

}  // namespace

void Checked::add(const Findings& found) {
    for (const Finding& finding : found) {
        if (told.insert(finding.render()).second) findings.push_back(finding);
    }
}

Checked check(const Invocation& invocation) {
    if (names_stack(invocation)) return check_stack(invocation);
    const resolve::Resolver resolver(resolve_options(invocation));
    Strings files;
    Checked checked;
    for (const std::string& operand : invocation.operands) {
        const auto error = catch_error([&] { append(files, resolver.finder().locate_all({operand})); });
        if (error) checked.add({schedule::as_finding(*error, "unreadable-recipe", operand)});
    }
    if (invocation.settings[setting::robot]) add_dependencies(invocation, resolver, files);
    check_files(files, invocation, resolver, checked);
    return checked;
}

Checked check_revision(Invocation invocation, const forge::Revision& revision) {
    invocation.operands.clear();
    const Revisions revisions(std::move(invocation), {revision});
    Invocation head = revisions.head();
    head.operands = revisions.recipes();
    const resolve::Resolver resolver(resolve_options(head));
    easyblock_catalog(head);  // a plugin must load even if no recipe uses it
    Checked checked;
    check_files(head.operands, head, resolver, checked);
    return checked;
}

}  // namespace blocksmith::workflow
