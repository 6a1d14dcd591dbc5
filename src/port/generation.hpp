#pragma once

#include "resolve/resolver.hpp"

#include <map>

namespace blocksmith::port {

using recipe::ToolchainName;

/// One version of some software that a generation has a recipe for, or that its recipes depend on.
struct Offer {
    std::string version;
    std::string versionsuffix;
    ToolchainName toolchain;
    std::string file;  ///< empty if there is only a module
    int uses = 0;      ///< how many recipes of the generation depend on it
};

/// A toolchain, those below it, and what the recipes on the robot path make of them.
class Generation {
public:
    /// Reads every recipe that is named for one of the toolchains.
    Generation(const resolve::Resolver& resolver, const ToolchainName& top);

    /// The top first.
    const std::vector<ToolchainName>& levels() const { return levels_; }
    /// Those with this suffix, of the system toolchain or else of the others: the most used first, then the newest.
    std::vector<Offer> offers(const std::string& name, const std::string& versionsuffix, bool of_system) const;
    /// Each with its suffix, whatever its toolchain.
    Strings versions_of(const std::string& name) const;
    /// Why recipes were left out of the count.
    const Strings& unreadable() const { return unreadable_; }

private:
    void add(const resolve::Package& package);
    Offer& entry(const std::string& name, const Offer& offer);

    const resolve::Resolver& resolver_;
    std::vector<ToolchainName> levels_;
    std::map<std::string, std::vector<Offer>> offers_;
    Strings unreadable_;
};

/// Whether a recipe of `toolchain` can have dependencies of `other` without naming it.
bool sees(const resolve::Resolver& resolver, const ToolchainName& toolchain, const ToolchainName& other);

}  // namespace blocksmith::port
