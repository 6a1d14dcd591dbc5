#include "cli/commands/commands.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/version.hpp>

#include <algorithm>

namespace blocksmith::cli {
namespace {

ExitStatus run_search(const Invocation& invocation, const Options&) {
    const std::string& text = invocation.operands.front();
    const Pattern checked(text);  // so that an error quotes what was typed
    const Pattern pattern("(?i)" + text);
    const Strings roots = options_without_rules(invocation, {}).recipe_paths;
    const resolve::Finder finder(roots);

    std::vector<std::pair<std::string, std::string>> found;
    for (const std::string& file : finder.all()) {
        std::string name = base_name(file);
        // Names such as netCDF-C++4 are typed without escapes.
        if (pattern.found_in(name) || contains(to_lower(name), to_lower(text)))
            found.emplace_back(std::move(name), file);
    }
    std::ranges::stable_sort(
        found, [](const auto& left, const auto& right) { return compare_versions(left.first, right.first) < 0; });

    List recipes;
    for (const auto& [name, file] : found) recipes.emplace_back(Dict{{"name", name}, {"file", file}});
    if (invocation.settings[setting::json]) {
        print_json(Dict{{"recipes", std::move(recipes)}});
    } else {
        for (const auto& [name, file] : found) print_line(file);
    }
    if (found.empty()) tell("no recipe matches in " + join(roots, ", "));
    return ExitStatus::done;
}

}  // namespace

const CommandSpec search_command{
    "search",
    "PATTERN",
    "Find recipes on the robot path",
    "PATTERN is part of a file name, or a regular expression for it. Case does not matter.\n\n"
    "  blocksmith search '^TensorFlow-2.*2023a'",
    {},
    run_search,
    "robot-paths,default-robot-paths"};

}  // namespace blocksmith::cli
