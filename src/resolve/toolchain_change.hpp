#pragma once

#include "recipe/editing.hpp"
#include "resolve/resolver.hpp"

namespace blocksmith::resolve {

/// Throws an input error if the toolchain is unknown, or has neither a recipe nor a module.
void require_toolchain(const Resolver& resolver, const recipe::ToolchainName& toolchain);
/// The lowest of `top` and the toolchains below it that can do as much as `level`.
std::optional<recipe::ToolchainName> lowest_fit(const Resolver& resolver, const recipe::ToolchainName& level,
                                                const recipe::ToolchainName& top);
/// What the three --try-toolchain settings make of a recipe's toolchain. In tries.cpp.
recipe::ToolchainName tried_toolchain(const Settings& settings, const recipe::ToolchainName& toolchain);

/// Moves recipes from one toolchain and those below it to another and those below that.
class ToolchainChange {
public:
    /// Throws an input error if `to` is unknown, or has neither a recipe nor a module.
    ToolchainChange(const Resolver& resolver, const recipe::ToolchainName& from, const recipe::ToolchainName& to);

    /// The text of a recipe whose toolchain is `toolchain`, moved.
    recipe::RecipeText moved(const recipe::RecipeText& text, const std::string& file,
                             const recipe::ToolchainName& toolchain) const;
    /// Whether it is of the old toolchains, and the new ones have neither a recipe nor a module for it.
    bool must_move(const Dependency& dependency) const;

private:
    const recipe::ToolchainName* counterpart(const recipe::ToolchainName& toolchain) const;
    std::string binutils_of(const recipe::ToolchainName& toolchain) const;

    const Resolver& resolver_;
    std::vector<std::pair<recipe::ToolchainName, recipe::ToolchainName>> pairs_;
};

}  // namespace blocksmith::resolve
