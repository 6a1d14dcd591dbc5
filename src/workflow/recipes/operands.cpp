#include "resolve/tries.hpp"
#include "system/cache.hpp"
#include "system/files.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/recipes/stack.hpp"
#include "workflow/resolving.hpp"

namespace blocksmith::workflow {

Invocation with_tries(const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    if (!settings.has_any(Trait::tries) || invocation.operands.empty()) return invocation;
    // Without the rules, which get their turn on the copies.
    const resolve::Resolver resolver(options_without_rules(invocation, invocation.operands));
    const std::string cache = private_cache(invocation.environment, "tried-recipes");
    const resolve::Tried tried =
        resolve::try_recipes(resolver, resolver.finder().locate_all(invocation.operands), settings, cache);
    Invocation result = invocation;
    result.operands = tried.recipes;
    Strings paths = settings[setting::robot_paths];
    append(paths, tried.original_folders);
    if (is_directory(tried.dependency_folder)) paths.push_back(tried.dependency_folder);
    result.settings.assign_items(setting::robot_paths, paths, "--try options");
    result.settings.reset_all(Trait::tries);
    for (const std::string& recipe : tried.recipes) invocation.tell("trying " + recipe);
    return result;
}

Invocation with_revisions_and_tries(const Invocation& invocation) {
    if (!invocation.settings.has_any(Trait::from_forge))
        return names_stack(invocation) ? invocation : with_tries(invocation);
    const Revisions revisions(invocation);
    Invocation result = revisions.head();
    if (names_stack(invocation)) {
        result.operands = invocation.operands;
        return result;
    }
    result.operands = revisions.recipes();
    if (result.operands.empty()) throw nothing_touched();
    return with_tries(result);
}

}  // namespace blocksmith::workflow
