// What `eb` tells of the recipes and toolchains that it knows, and copies of those recipes.

#include "cli/commands/commands.hpp"
#include "cli/eb/actions.hpp"
#include "recipe/recipe.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "toolchain/parts.hpp"
#include "workflow/recipes/collection.hpp"
#include "workflow/resolving.hpp"

#include <algorithm>
#include <span>

namespace blocksmith::cli::eb {
namespace {

using workflow::KnownRecipe;

void add_versions(std::span<const KnownRecipe> recipes, Strings& lines) {
    const KnownRecipe* previous = nullptr;
    for (const KnownRecipe& each : recipes) {
        if (!previous || previous->version != each.version || previous->versionsuffix != each.versionsuffix) {
            const std::string suffix = join({" (versionsuffix: '", each.versionsuffix, "')"}, "");
            lines.push_back(join(
                {"  * ", each.name, " v", each.version, each.versionsuffix.empty() ? "" : suffix, ": ", each.toolchain},
                ""));
        } else if (previous->toolchain != each.toolchain) {
            lines.back().append(", ").append(each.toolchain);
        }
        previous = &each;
    }
}

}  // namespace

ExitStatus list_software(const Invocation& invocation, const Options& options) {
    const std::string style = options.text(option::list_software);
    if (!contains(Strings{"", "true", "simple", "detailed"}, style))
        throw Error::input("--list-software must be simple or detailed, not '" + style + "'");
    const std::vector<KnownRecipe> known = known_recipes(invocation);
    Strings lines;
    for (auto first = known.begin(); first != known.end();) {
        const auto end =
            std::find_if(first, known.end(), [&](const KnownRecipe& each) { return each.name != first->name; });
        lines.push_back("* " + first->name);
        if (style == "detailed") {
            const KnownRecipe& newest = *std::prev(end);
            lines.insert(lines.end(), {"", newest.description, "", "homepage: " + newest.homepage, ""});
            add_versions({first, end}, lines);
            lines.emplace_back();
        }
        first = end;
    }
    return answer(invocation, Dict{{"recipes", encode(known)}}, join(lines, "\n"));
}

ExitStatus list_toolchains(const Invocation& invocation, const Options&) {
    const resolve::Resolver resolver(options_without_rules(invocation, {}));
    const toolchain::Definitions& definitions = resolver.definitions();
    const toolchain::Parts parts = toolchain::Parts::load(resolver.options().toolchain_paths, definitions);
    Strings names = definitions.names();
    add_once(names, std::string("system"));
    std::ranges::sort(names);
    Strings lines{"List of known toolchains (toolchain name: module[, module, ...]):"};
    Dict toolchains;
    for (const std::string& name : names) {
        Strings software;
        const toolchain::Definition* definition = definitions.find(name);
        for (const std::string& part : definition ? definition->parts : Strings()) {
            // Further names are other spellings of the same.
            const toolchain::PartDefinition& found = parts.get(part);
            const std::string& first = found.software.empty() ? part : found.software.front();
            add_once(software, contains(found.software, found.family) ? found.family : first);
        }
        std::ranges::sort(software);
        lines.push_back(join({"\t", name, ": ", join(software, ", ")}, ""));
        toolchains.append(name, software);
    }
    return answer(invocation, Dict{{"toolchains", toolchains}}, join(lines, "\n"));
}

ExitStatus copy_recipes(const Invocation& given, const Options&) {
    Invocation invocation = given;
    Strings& operands = invocation.operands;
    const bool is_from_forge = given.settings.has_any(Trait::from_forge);
    if (operands.empty() && !is_from_forge) throw Error::input("--copy-ec needs one or more easyconfigs");
    std::string target = ".";
    if (operands.size() > 1 || (is_from_forge && !operands.empty() && !recipe::is_recipe_file(operands.back()))) {
        target = operands.back();
        operands.pop_back();
    }
    const auto [files, copies] = workflow::copy_recipes(invocation, target);
    const std::string what = files.size() == 1 ? files.front() : std::to_string(copies.size()) + " files";
    return answer(invocation, Dict{{"files", copies}}, what + " copied to " + absolute_path(target));
}

}  // namespace blocksmith::cli::eb
