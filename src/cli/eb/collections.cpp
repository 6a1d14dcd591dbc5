// What `eb` tells of the recipes and toolchains that it knows, and copies of those recipes.

#include "cli/commands/commands.hpp"
#include "cli/eb/actions.hpp"
#include "recipe/parameters.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "toolchain/parts.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/version.hpp>

#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>

namespace blocksmith::cli::eb {
namespace {

struct KnownRecipe {
    std::string name, version, versionsuffix, toolchain, description, homepage;
    BLOCKSMITH_FIELDS(name, version, versionsuffix, toolchain, description, homepage)
};

KnownRecipe read_known(const std::string& file, const resolve::Options& options) {
    const recipe::Recipe read = recipe::read_recipe(file, options.read);
    const recipe::Templates templates = recipe::templates_of(read.parameters, options.templates);
    const auto text = [&](const Value& value) { return join(recipe::expand(value, templates).texts(), " "); };
    const recipe::ToolchainName toolchain = recipe::toolchain_of(read.parameters);
    return {read.name(),
            read.version(),
            text(recipe::core::versionsuffix(read.parameters)),
            toolchain.is_system() ? "system" : toolchain.name + "/" + toolchain.version,
            replace_all(text(recipe::core::description(read.parameters)), "\n", " "),
            text(recipe::core::homepage(read.parameters))};
}

/// By name, version, suffix and toolchain. One that cannot be read is named in a warning.
std::vector<KnownRecipe> known_recipes(const Invocation& invocation) {
    const resolve::Options options = options_without_rules(invocation, {});
    const Strings files = resolve::Finder(options.recipe_paths).all();
    std::vector<KnownRecipe> known(files.size());
    std::vector<std::optional<Error>> errors(files.size());
    tbb::parallel_for(std::size_t{0}, files.size(), [&](std::size_t index) {
        errors[index] = catch_error([&] { known[index] = read_known(files[index], options); });
    });
    for (const std::optional<Error>& error : errors) {
        if (error) invocation.tell("warning: " + error->position.text() + " is left out: " + error->message);
    }
    std::erase_if(known, [](const KnownRecipe& each) { return each.name.empty(); });
    std::ranges::stable_sort(known, [](const KnownRecipe& left, const KnownRecipe& right) {
        if (left.name != right.name)
            return std::pair(to_lower(left.name), left.name) < std::pair(to_lower(right.name), right.name);
        if (const auto order = compare_versions(left.version, right.version); order != 0) return order < 0;
        return std::tie(left.version, left.versionsuffix, left.toolchain) <
               std::tie(right.version, right.versionsuffix, right.toolchain);
    });
    return known;
}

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

/// With no operand, a pull request gives all that it edits beside its recipes, such as patches.
Strings files_to_copy(const Invocation& given) {
    if (given.operands.empty()) return workflow::Revisions(given).edited_files();
    const Invocation invocation = with_revisions_and_tries(given);
    return resolve::Finder(options_without_rules(invocation, {}).recipe_paths).locate_all(invocation.operands);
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
    const Strings files = files_to_copy(invocation);
    if (files.empty()) throw workflow::nothing_touched();
    const bool is_new_name = files.size() == 1 && !is_directory(target) && !target.ends_with('/');
    std::map<std::string, std::string> texts;
    for (const std::string& file : files) {
        const std::string copy = absolute_path(is_new_name ? target : join_path(target, base_name(file)));
        const std::string text = read_file(file);
        if (texts.emplace(copy, text).first->second != text)
            throw Error::input("two files are named " + base_name(file));
        if (path_exists(copy) && !given.settings[setting::rebuild] && try_read_file(copy) != text)
            throw Error::input(copy + " exists and differs").with_suggestion("--force replaces it");
    }
    Strings copies;
    for (const auto& [copy, text] : texts) {
        make_directories(parent_path(copy));
        write_file_atomically(copy, text);
        copies.push_back(copy);
    }
    const std::string what = files.size() == 1 ? files.front() : std::to_string(copies.size()) + " files";
    return answer(invocation, Dict{{"files", copies}}, what + " copied to " + absolute_path(target));
}

}  // namespace blocksmith::cli::eb
