#include "workflow/recipes/collection.hpp"

#include "recipe/parameters.hpp"
#include "system/files.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/version.hpp>

#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>

namespace blocksmith::workflow {
namespace {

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

/// With no operand, a pull request gives all that it edits beside its recipes, such as patches.
Strings files_to_copy(const Invocation& given) {
    if (given.operands.empty()) return Revisions(given).edited_files();
    const Invocation invocation = with_revisions_and_tries(given);
    return resolve::Finder(options_without_rules(invocation, {}).recipe_paths).locate_all(invocation.operands);
}

}  // namespace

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

CopiedRecipes copy_recipes(const Invocation& invocation, const std::string& target) {
    const Strings files = files_to_copy(invocation);
    if (files.empty()) throw nothing_touched();
    const bool is_new_name = files.size() == 1 && !is_directory(target) && !target.ends_with('/');
    std::map<std::string, std::string> texts;
    for (const std::string& file : files) {
        const std::string copy = absolute_path(is_new_name ? target : join_path(target, base_name(file)));
        const std::string text = read_file(file);
        if (texts.emplace(copy, text).first->second != text)
            throw Error::input("two files are named " + base_name(file));
        if (path_exists(copy) && !invocation.settings[setting::rebuild] && try_read_file(copy) != text)
            throw Error::input(copy + " exists and differs").with_suggestion("--force replaces it");
    }
    Strings copies;
    for (const auto& [copy, text] : texts) {
        make_directories(parent_path(copy));
        write_file_atomically(copy, text);
        copies.push_back(copy);
    }
    return {files, copies};
}

}  // namespace blocksmith::workflow
