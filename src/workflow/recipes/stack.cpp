#include "workflow/recipes/stack.hpp"

#include "plan/stack_file.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/signals.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/recipes/upstream.hpp"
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

/// Returns what is for the end of the robot path.
Strings use_revisions(Stack& stack, std::size_t index) {
    Invocation& invocation = stack.invocations[index];
    Settings& settings = invocation.settings;
    std::vector<std::string*> recipes;
    Strings names, roots;
    for (Stack::Entry& entry : stack.entries) {
        if (entry.invocation == index) names.push_back(*recipes.emplace_back(&entry.recipes.front()));
    }
    const bool has_own_repo =
        settings.has(setting::repo) && base_name(settings[setting::repo]) != "easybuild-easyconfigs";
    if (!has_own_repo) {
        const UpstreamRecipes upstream(invocation, names);
        for (std::string* recipe : recipes) *recipe = upstream.file_for(*recipe);
        roots = upstream.roots();
        append(invocation.tested, upstream.changes());
        settings.reset(setting::from_pr);
        settings.reset(setting::from_commit);
        if (!settings.has_any(Trait::from_forge)) return roots;
    }
    const Revisions revisions(invocation);
    // A name that is nowhere is reported with those of the other entries.
    for (std::string* recipe : has_own_repo ? recipes : std::vector<std::string*>())
        catch_error([&] { *recipe = revisions.files_for({*recipe}).at(0); });
    invocation = revisions.head();
    return roots;
}

// EasyBuild installs one entry after the other, so each can depend on what the pull request of another has brought.
void add_to_robot_paths(Stack& stack, const std::vector<Strings>& roots) {
    for (std::size_t index = 0; index < roots.size(); ++index) {
        Settings& settings = stack.invocations[index].settings;
        Strings paths = settings[setting::robot_paths];
        const std::size_t before = paths.size();
        append(paths, roots[index]);
        for (const Strings& others : roots) {
            for (const std::string& root : others) add_once(paths, root);
        }
        if (paths.size() > before) settings.set(setting::robot_paths, paths);
    }
}

/// Runs `work` for the entries of one invocation. If it fails they are dropped, and the error gets the first one's
/// place.
void attempt_entries(Stack& stack, std::size_t index, Errors& errors, const std::function<void()>& work) {
    const auto first = std::ranges::find(stack.entries, index, &Stack::Entry::invocation);
    std::optional<Error> error = first == stack.entries.end() ? std::nullopt : catch_error(work);
    if (!error) return;
    throw_if_interrupted();
    if (error->position.file.empty()) error->position = first->position;
    errors.add(*error);
    std::erase_if(stack.entries, [&](const Stack::Entry& entry) { return entry.invocation == index; });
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
    // Dependents start from the first one's settings, which must not be an entry's.
    if (run.scope == Scope::with_dependents) stack.invocations.push_back(run);
    Errors errors;
    for (const std::string& operand : operands) {
        if (operand != named && !plan::is_stack_file(operand)) {
            add_entry(stack, run, run.settings, {{operand}});
            continue;
        }
        plan::StackFile file;
        errors.attempt([&] { file = plan::read_stack_file(operand, run.settings, run.installation, errors); });
        // Many entries tend to repeat an option that has no effect, and once is enough to say so.
        for (const Finding& each : file.findings)
            each.id == "ignored-setting" ? add_unless_said(stack.findings, each) : stack.findings.push_back(each);
        for (const plan::StackEntry& entry : file.entries)
            add_entry(stack, run, entry.settings, {{operand_of(entry)}, entry.position});
    }
    // Every entry looks for its dependencies beside all the recipes that are named by their paths.
    Strings recipes;
    for (const Stack::Entry& entry : stack.entries) recipes.push_back(entry.recipes.front());
    std::vector<Strings> roots(stack.invocations.size());
    for (std::size_t index = 0; index < stack.invocations.size(); ++index) {
        if (stack.invocations[index].settings.has_any(Trait::from_forge))
            attempt_entries(stack, index, errors, [&] { roots[index] = use_revisions(stack, index); });
    }
    if (!std::ranges::all_of(roots, &Strings::empty)) warn_of_foreign_code(run);
    add_to_robot_paths(stack, roots);
    for (std::size_t index = 0; index < stack.invocations.size(); ++index) {
        stack.invocations[index].operands = recipes;
        if (stack.invocations[index].settings.has_any(Trait::tries))
            attempt_entries(stack, index, errors, [&] { use_tries(stack, index); });
    }
    if (!errors.empty() && !stack.entries.empty())
        errors.attempt([&] { const StackPlan rest(stack, plan::Options::Purpose::list); });
    errors.throw_if_any();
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
