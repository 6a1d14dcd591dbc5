#include "workflow/recipes/stack.hpp"

#include "plan/stack_file.hpp"
#include "system/files.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/resolving.hpp"

#include <algorithm>

namespace blocksmith::workflow {
namespace {

/// A path if there is such a file here or beside the stack file; otherwise a name for the robot path.
std::string operand_of(const plan::StackEntry& entry) {
    for (const std::string& folder : {std::string("."), parent_path(absolute_path(entry.position.file))}) {
        for (const char* ending : {"", ".toml", ".eb"}) {
            const std::string path = join_path(folder, entry.name + ending);
            if (is_file(path)) return absolute_path(path);
        }
    }
    return entry.name;
}

void add_entry(Stack& stack, const Invocation& run, const Settings& settings, Stack::Entry entry) {
    const auto same = std::ranges::find_if(
        stack.invocations, [&](const Invocation& other) { return differences(other.settings, settings).empty(); });
    entry.invocation = same - stack.invocations.begin();
    if (same == stack.invocations.end()) stack.invocations.emplace_back(run).settings = settings;
    stack.entries.push_back(std::move(entry));
}

void use_revisions(Stack& stack, std::size_t index) {
    Invocation& invocation = stack.invocations[index];
    std::optional<Revisions> revisions;
    for (Stack::Entry& entry : stack.entries) {
        if (entry.invocation != index) continue;
        auto error = catch_error([&] {
            if (!revisions) revisions.emplace(invocation);
            entry.recipes = revisions->files_for(entry.recipes);
        });
        if (error && error->position.file.empty()) error->position = entry.position;
        if (error) throw Error(*error);
    }
    if (revisions) invocation = revisions->head();
}

void use_tries(Stack& stack, std::size_t index) {
    Invocation& invocation = stack.invocations[index];
    const resolve::Resolver resolver(options_without_rules(invocation, invocation.operands));
    Invocation trying = invocation;
    trying.operands.clear();
    for (const Stack::Entry& entry : stack.entries) {
        if (entry.invocation == index) trying.operands.push_back(locate_entry(entry.recipes.front(), entry, resolver));
    }
    trying = with_tries(trying);
    invocation.settings = trying.settings;
    auto copy = trying.operands.begin();
    for (Stack::Entry& entry : stack.entries) {
        if (entry.invocation == index) entry.recipes = {*copy++};
    }
}

}  // namespace

bool names_stack(const Invocation& invocation) {
    return invocation.settings.has(setting::easystack) || std::ranges::any_of(invocation.operands, plan::is_stack_file);
}

Stack read_stack(const Invocation& invocation) {
    if (!names_stack(invocation)) return {{{invocation.operands, {}, 0}}, {invocation}, {}};
    Strings operands = invocation.operands;
    const std::string named = invocation.settings[setting::easystack];
    if (!named.empty()) operands.insert(operands.begin(), named);
    // The files of the run's own pull request are in the settings by now.
    Invocation run = invocation;
    run.operands.clear();
    run.settings.reset(setting::easystack);
    run.settings.reset_all(Trait::from_forge);

    Stack stack;
    for (const std::string& operand : operands) {
        if (operand != named && !plan::is_stack_file(operand)) {
            add_entry(stack, run, run.settings, {{operand}});
            continue;
        }
        const plan::StackFile file = plan::read_stack_file(operand, run.settings, run.installation);
        // Many entries tend to repeat an option that has no effect, and once is enough to say so.
        for (const Finding& each : file.findings)
            each.id == "ignored-setting" ? add_unless_said(stack.findings, each) : stack.findings.push_back(each);
        for (const plan::StackEntry& entry : file.entries)
            add_entry(stack, run, entry.settings, {{operand_of(entry)}, entry.position});
    }
    // Every entry looks for its dependencies beside all the recipes that are named by their paths.
    Strings recipes;
    for (const Stack::Entry& entry : stack.entries) recipes.push_back(entry.recipes.front());
    for (std::size_t index = 0; index < stack.invocations.size(); ++index) {
        if (stack.invocations[index].settings.has_any(Trait::from_forge)) use_revisions(stack, index);
        stack.invocations[index].operands = recipes;
        if (stack.invocations[index].settings.has_any(Trait::tries)) use_tries(stack, index);
    }
    return stack;
}

std::string locate_entry(const std::string& recipe, const Stack::Entry& entry, const resolve::Resolver& resolver) {
    std::string file;
    std::optional<Error> error = catch_error([&] { file = resolver.finder().locate(recipe); });
    // EasyBuild adds the ending.
    if (!error || !catch_error([&] { file = resolver.finder().locate(recipe + ".eb"); })) return file;
    error->position = entry.position;
    throw Error(*error);
}

}  // namespace blocksmith::workflow
