#include "plan/missing.hpp"

#include "system/files.hpp"

namespace blocksmith::plan {
namespace {

void describe_search(const resolve::Resolver& resolver, const Missing& missing, Strings& lines) {
    const resolve::Dependency& dependency = missing.dependency;
    if (dependency.external) {
        lines.emplace_back("  it is an external module, and is not on $MODULEPATH");
        return;
    }
    const recipe::ToolchainName& own = missing.needed_by->toolchain;
    if (dependency.toolchain.text() == own.text()) {
        Strings names;
        for (const recipe::ToolchainName& toolchain : resolver.hierarchy(own)) names.push_back(toolchain.text());
        if (names.size() > 1) lines.push_back("  the toolchains for it are " + join(names, ", "));
    }
    const Strings near = resolver.finder().near_matches(dependency.name, base_name(dependency.install_subdir));
    if (!near.empty()) lines.push_back("  near matches: " + join(near, ", "));
}

}  // namespace

Error missing_error(const resolve::Resolver& resolver, const std::vector<Missing>& missing) {
    Strings modules;
    Strings lines;
    for (const Missing& first : missing) {
        const std::string& module = first.dependency.module;
        if (contains(modules, module)) continue;
        modules.push_back(module);
        lines.push_back(module);
        for (const Missing& other : missing) {
            if (other.dependency.module != module) continue;
            lines.push_back("  needed by " + other.needed_by->module + " (" + other.dependency.position.text() + ")");
        }
        describe_search(resolver, first, lines);
    }
    for (const std::string& root : resolver.finder().roots())
        lines.push_back("looked in " + root + (is_directory(root) ? "" : ", which does not exist"));

    Error error =
        Error::input(std::to_string(modules.size()) + (modules.size() == 1 ? " dependency has" : " dependencies have") +
                     " neither a module nor a recipe");
    error.context = std::move(lines);
    error.suggestion = "name folders of recipes with --robot-paths, or what the system provides with --filter-deps";
    return error;
}

}  // namespace blocksmith::plan
