#pragma once

#include "engine/job/events.hpp"
#include "plugins/registry.hpp"
#include "settings/installation.hpp"
#include "settings/settings.hpp"
#include "toolchain/parts.hpp"

namespace blocksmith::engine {

/// A worker's way to the run that it builds for.
struct RunLink {
    std::string folder;  ///< the workers of one run share it; empty if this one is on its own
    Notify tell;
    std::function<Grant()> await_grant;
};

/// Ours, the site's easyblocks and its C++ hooks. Throws an input error.
plugins::Registry load_plugins(const Settings& settings, const Installation& installation,
                               const Environment& environment, const Notify& notify);

/// What a worker loads once, and uses for every package.
class Resources {
public:
    /// Throws an input error.
    Resources(const Settings& settings, Installation installation, Environment environment, const Notify& notify);

    const Installation& installation() const { return installation_; }
    /// The user's environment, which no build sees as it is.
    const Environment& environment() const { return environment_; }
    const plugins::Registry& registry() const { return registry_; }
    const toolchain::Definitions& definitions() const { return definitions_; }
    const toolchain::Parts& parts() const { return parts_; }
    /// A TOML file under configs/.
    const Value& data(const std::string& name) const;

    RunLink run;

private:
    Installation installation_;
    Environment environment_;
    plugins::Registry registry_;
    toolchain::Definitions definitions_;
    toolchain::Parts parts_;
    mutable std::map<std::string, Value> data_;
};

/// The plugins among --hooks, which also names rules.
Strings hook_plugins(const Settings& settings);

}  // namespace blocksmith::engine
