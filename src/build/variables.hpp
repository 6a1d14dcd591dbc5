#pragma once

#include "settings/settings.hpp"

namespace blocksmith::build {

/// What a build may see of the user's environment: an allow-list, and --keep-env.
Environment clean_environment(const Environment& user, const Settings& settings);

/// A build's environment: what the modules gave, and the changes that actions made, each with its lifetime.
class Variables {
public:
    /// Drops all changes. `known` is false if the modules were not really loaded.
    void reset(Environment base, bool known);
    Environment& base() { return base_; }
    const Environment& base() const { return base_; }

    /// An action of kind set_variable, unset_variable or prepend_variable. `owner` identifies the unit.
    void change(const Value& action, const void* owner);
    void end_step();

    Environment for_unit(const void* owner) const;
    /// Only what the changes set; "$NAME" stands for what was there before, and none for an unset variable.
    Dict changed_for(const void* owner) const;
    bool is_known(const std::string& name, const void* owner) const;

private:
    struct Change {
        std::string kind, name, value, lifetime;
        const void* owner;

        bool applies_to(const void* unit) const { return lifetime == "package" || owner == unit; }
    };

    Environment base_;
    bool known_ = true;
    std::vector<Change> changes_;
};

}  // namespace blocksmith::build
