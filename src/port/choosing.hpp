#pragma once

#include "port/draft.hpp"
#include "port/generation.hpp"

namespace blocksmith::port {

/// Generations by their top toolchain, each read when it is first asked for.
class Generations {
public:
    explicit Generations(const resolve::Resolver& resolver) : resolver_(resolver) {}

    const Generation& of(const ToolchainName& top) {
        return generations_.try_emplace(top.text(), resolver_, top).first->second;
    }

private:
    const resolve::Resolver& resolver_;
    std::map<std::string, Generation> generations_;
};

struct Pick {
    Offer offer;
    std::string why;
};

/// Picks among what a generation offers, for the dependencies of one recipe.
class Chooser {
public:
    /// `level` is the recipe's toolchain in the generation of `top`.
    Chooser(const resolve::Resolver& resolver, Generations& generations, const resolve::Package& original,
            const ToolchainName& top, ToolchainName level);

    /// None if the generation lacks it with that suffix. With `keeps_version`, only its own version will do.
    std::optional<Pick> pick(const Listed& listed, const std::string& versionsuffix, bool keeps_version) const;
    /// "-CUDA-12.1.1" with the version that CUDA has among `settled`, or else in the generation.
    std::string follow(const std::string& versionsuffix, const std::vector<Listed>& settled) const;

private:
    std::vector<Offer> candidates(const resolve::Dependency& dependency, const std::string& versionsuffix) const;
    std::optional<Pick> part_of_toolchain(const resolve::Dependency& dependency) const;
    std::optional<Pick> loaded_by_others(const std::string& name, const std::vector<Offer>& offers) const;
    std::optional<Pick> held_back(const resolve::Dependency& dependency, const std::vector<Offer>& offers) const;

    const resolve::Resolver& resolver_;
    Generations& generations_;
    const Generation& generation_;
    const resolve::Package& original_;
    ToolchainName level_;
};

}  // namespace blocksmith::port
