#include "tree/generation.hpp"

#include "system/files.hpp"
#include "system/wording.hpp"

#include <algorithm>

namespace blocksmith::tree {
namespace {

/// Each toolchain of the prefix, and the modules that loading it brings.
using ToolchainLoads = std::map<std::string, std::set<std::string>>;

ToolchainLoads toolchains_in(const Inventory& inventory, const LoadGraph& graph, const std::vector<Origin>& origins) {
    const std::vector<Install>& installs = inventory.installs();
    ToolchainLoads toolchains;
    for (std::size_t index = 0; index < installs.size(); ++index) {
        toolchains[origins[index].toolchain];
        if (origins[index].is_toolchain) toolchains[install_name(installs[index])];
    }
    toolchains.erase("");
    toolchains.erase("system");
    for (const Install& install : installs) {
        const auto found = toolchains.find(install_name(install));
        if (found == toolchains.end()) continue;
        for (const std::string& module : graph.loaded_by({install.module})) {
            if (const Install* loaded = inventory.find(module)) found->second.insert(install_name(*loaded));
        }
    }
    return toolchains;
}

std::set<std::string> toolchains_named(const Strings& names, const ToolchainLoads& toolchains) {
    std::set<std::string> named;
    for (const std::string& name : names) {
        Strings known;
        for (const auto& [toolchain, loads] : toolchains) {
            known.push_back(contains(name, "/") ? toolchain : base_name(toolchain));
            if (known.back() == name) named.insert(toolchain);
        }
        if (contains(known, name)) continue;
        const std::string guess = did_you_mean(name, known);
        throw Error::input("nothing in the prefix is of the toolchain or generation '" + name + "'")
            .with_suggestion(guess.empty() ? "give a toolchain such as foss/2021a, or its version" : guess);
    }
    return named;
}

// foss does not load gfbf, but all that gfbf loads.
bool is_subtoolchain(const std::string& lower, const std::string& upper, const ToolchainLoads& toolchains) {
    const std::set<std::string>&below = toolchains.at(lower), &above = toolchains.at(upper);
    return above.contains(lower) || (lower != upper && base_name(lower) == base_name(upper) && !below.empty() &&
                                     below != above && std::ranges::includes(above, below));
}

std::set<std::string> with_own_subtoolchains(const std::set<std::string>& named, const ToolchainLoads& toolchains,
                                             Strings& notes) {
    std::set<std::string> all = named, own = named;
    for (const auto& [toolchain, loads] : toolchains) {
        for (const std::string& top : named) {
            if (is_subtoolchain(toolchain, top, toolchains)) all.insert(toolchain);
        }
    }
    for (const std::string& lower : all) {
        if (named.contains(lower)) continue;
        Strings sharers;
        for (const auto& [toolchain, loads] : toolchains) {
            if (!all.contains(toolchain) && is_subtoolchain(lower, toolchain, toolchains)) sharers.push_back(toolchain);
        }
        if (sharers.empty()) {
            own.insert(lower);
        } else {
            notes.push_back(join_words({lower, "and what was built with it are left out: it is also a subtoolchain of",
                                        first_few(sharers, 3)}));
        }
    }
    return own;
}

}  // namespace

Generation find_generation(const Inventory& inventory, const Strings& names, const recipe::ReadOptions& options) {
    const LoadGraph graph(inventory);
    const std::vector<Install>& installs = inventory.installs();
    const std::vector<Origin> origins = origins_of(inventory, graph, options, Toolchains::read);
    const ToolchainLoads toolchains = toolchains_in(inventory, graph, origins);
    Generation generation;
    const std::set<std::string> chosen =
        with_own_subtoolchains(toolchains_named(names, toolchains), toolchains, generation.notes);
    Strings unknown;
    for (std::size_t index = 0; index < installs.size(); ++index) {
        const Install& install = installs[index];
        if (chosen.contains(origins[index].toolchain) || chosen.contains(install_name(install))) {
            generation.modules.insert(install.module);
        } else if (!origins[index].problem.empty()) {
            unknown.push_back(join({install.module, " (", origins[index].problem, ")"}, ""));
        }
    }
    // An alias goes with its target.
    for (const Install& install : installs) {
        if (!generation.modules.contains(install.module)) continue;
        for (const std::string& name : install.dependents) {
            if (const Install* dependent = inventory.find(name); dependent && !dependent->alias_of.empty())
                generation.modules.insert(name);
        }
    }
    if (!unknown.empty()) generation.notes.push_back("left out, as of no known toolchain: " + first_few(unknown, 3));
    return generation;
}

}  // namespace blocksmith::tree
