#include "workflow/recipes/updating.hpp"

#include "port/porting.hpp"
#include "resolve/toolchain_change.hpp"
#include "system/cache.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "workflow/recipes/stack.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::workflow {
namespace {

void tell_updates(const Invocation& invocation, const port::Ported& ported) {
    if (!ported.problems.empty()) throw Error::input(join(ported.problems, "; "), {ported.original});
    invocation.tell("trying " + ported.file);
    for (const port::Choice& choice : ported.dependencies) {
        invocation.tell(join({"  ", choice.name, " ", choice.from.version, choice.from.versionsuffix, " -> ",
                              choice.to.version, choice.to.versionsuffix, ": ", choice.why},
                             ""));
    }
    for (const std::string& note : ported.notes) invocation.tell("  note: " + note);
}

}  // namespace

Invocation with_updated_dependencies(const Invocation& given) {
    if (given.settings.has_any(Trait::from_forge) || names_stack(given))
        throw Error::input(
            "--try-update-deps works on the files that you name, so it takes no --from-* or --easystack");
    const resolve::Resolver resolver(options_without_rules(given, given.operands));
    std::vector<port::Request> requests;
    for (const std::string& file : resolver.finder().locate_all(given.operands))
        requests.push_back(
            {file, resolve::tried_toolchain(given.settings, resolver.kept(file, false)->toolchain), true});
    port::Port result = port::port_recipes(resolver, requests);
    const std::string digest = sha256_of_text(to_json(encode(result))).substr(0, 16);
    const std::string directory = join_path(private_cache(given.environment, "tried-recipes"), digest);
    port::place_in(directory, result);
    port::check_places(result, true);
    port::write_files(result);

    Invocation invocation = given;
    invocation.operands.clear();
    Strings paths = given.settings[setting::robot_paths];
    for (const port::Ported& ported : result.recipes) {
        tell_updates(given, ported);
        if (ported.needed_by.empty()) invocation.operands.push_back(ported.file);
        add_once(paths, parent_path(ported.original));
    }
    paths.push_back(directory);
    for (const std::string& note : result.notes) given.tell("note: " + note);
    invocation.settings.assign_items(setting::robot_paths, paths, "--try options");
    invocation.settings.reset(setting::try_toolchain);
    invocation.settings.reset(setting::try_toolchain_name);
    invocation.settings.reset(setting::try_toolchain_version);
    return invocation;
}

}  // namespace blocksmith::workflow
