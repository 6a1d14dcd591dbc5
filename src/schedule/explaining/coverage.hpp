#pragma once

#include <blocksmith/text.hpp>

#include <map>

// How much of a collection can be built without EasyBuild, as those who install with --robot meet it.

namespace blocksmith::schedule {

/// A recipe that was checked, or that one of those needs.
struct RecipeSupport {
    bool is_native = false;          ///< by itself, with its components and extensions
    Strings missing_easyblocks;      ///< likewise
    std::vector<std::size_t> needs;  ///< its toolchain and its dependencies of every kind, unless they are installed
    bool needs_unknown = false;      ///< one of those has no recipe that can be read
};

struct Blocked {
    std::size_t recipes = 0;  ///< that need the easyblock, themselves or through a dependency
    std::size_t alone = 0;    ///< those of them that lack no other
};

struct Coverage {
    std::size_t native = 0;
    std::size_t native_with_dependencies = 0;
    std::map<std::string, Blocked> missing_easyblocks;

    /// Adds the first `count` of the recipes. The others are only what those need.
    void add(const std::vector<RecipeSupport>& recipes, std::size_t count);
    /// The one that blocks the most comes first.
    std::vector<std::pair<std::string, Blocked>> ranking() const;
};

}  // namespace blocksmith::schedule
