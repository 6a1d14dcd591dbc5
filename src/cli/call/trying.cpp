#include "cli/call/trying.hpp"

#include "cli/terminal/output.hpp"
#include "resolve/tries.hpp"
#include "system/cache.hpp"
#include "system/files.hpp"

namespace blocksmith::cli {

Invocation with_tries(const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    if (!resolve::has_tries(settings) || invocation.operands.empty()) return invocation;
    // Without the rules, which get their turn on the copies.
    const resolve::Resolver resolver(
        resolve::options_from(settings, invocation.installation, invocation.environment, invocation.operands));
    const resolve::Tried tried = resolve::try_recipes(resolver, resolver.finder().locate_all(invocation.operands),
                                                      settings, private_cache(invocation.environment, "tried-recipes"));
    Invocation result = invocation;
    result.operands = tried.recipes;
    Strings paths = settings.list("robot-paths");
    paths.insert(paths.end(), tried.original_folders.begin(), tried.original_folders.end());
    if (is_directory(tried.dependency_folder)) paths.push_back(tried.dependency_folder);
    result.settings.assign_items("robot-paths", paths, "--try options");
    for (const std::string& name : resolve::try_settings()) result.settings.reset(name);
    for (const std::string& recipe : tried.recipes) tell("trying " + recipe);
    return result;
}

}  // namespace blocksmith::cli
