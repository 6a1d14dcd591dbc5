#pragma once

#include "bridge/interpreter.hpp"
#include "engine/job/events.hpp"
#include "engine/job/job.hpp"
#include "plugins/registry.hpp"
#include "settings/installation.hpp"
#include "settings/settings.hpp"
#include "sources/places.hpp"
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
    Resources(const Settings& settings, const Installation& installation, const Environment& environment,
              const Notify& notify);

    /// A TOML file under configs/.
    const Value& data(const std::string& name) const;
    /// Null without Python hooks. A dry one serves many packages, and a real one its build alone.
    std::shared_ptr<bridge::Interpreter> python(const Job& job, bool dry, const bridge::Answerer& answer) const;

    const Installation installation;
    const Environment environment;  ///< the user's, which no build sees as it is
    const plugins::Registry registry;
    toolchain::Definitions definitions;
    toolchain::Parts parts;
    RunLink run;
    mutable sources::Listings listings;  ///< of the robot path; only plans go by them

private:
    mutable std::map<std::string, Value> data_;
    mutable std::shared_ptr<bridge::Interpreter> dry_python_;
    mutable std::string dry_python_key_;
};

/// The plugins among --hooks, which also names rules.
Strings hook_plugins(const Settings& settings);

}  // namespace blocksmith::engine
