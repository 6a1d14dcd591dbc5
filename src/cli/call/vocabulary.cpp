#include "cli/call/vocabulary.hpp"

#include "cli/call/resolving.hpp"
#include "document/toml.hpp"
#include "plugins/missing_easyblock.hpp"
#include "resolve/finder.hpp"
#include "toolchain/definitions.hpp"

namespace blocksmith::cli {
namespace {

Strings known_to_easybuild(const Installation& installation, const char* kind) {
    return to_value(read_toml(installation.data("configs/easybuild_easyblocks.toml")).root)[kind].texts();
}

Strings software_names(const Installation& installation, const Strings& recipe_paths) {
    Strings names = resolve::Finder(recipe_paths).software();
    for (std::string& name : known_to_easybuild(installation, "software")) names.push_back(std::move(name));
    return names;
}

Strings easyblock_names(const Invocation& invocation) {
    Strings names = plugins::python_easyblocks(invocation.settings.list("include-easyblocks")).keys();
    const plugins::Catalog catalog = easyblock_catalog(invocation);
    for (const plugins::Block& block : catalog.blocks()) {
        names.push_back(block.name);
        names.insert(names.end(), block.aliases.begin(), block.aliases.end());
    }
    for (std::string& name : known_to_easybuild(invocation.installation, "generic")) names.push_back(std::move(name));
    for (const std::string& software : known_to_easybuild(invocation.installation, "software"))
        names.insert(names.end(), {software, plugins::easybuild_class_name(software)});
    return names;
}

}  // namespace

rules::Vocabulary vocabulary_of(const Invocation& invocation, const resolve::Options& options) {
    return {.software = [installation = invocation.installation,
                         paths = options.recipe_paths] { return software_names(installation, paths); },
            .toolchains = [paths = options.toolchain_paths] { return toolchain::Definitions::load(paths).names(); },
            .easyblocks = [invocation] { return easyblock_names(invocation); }};
}

}  // namespace blocksmith::cli
